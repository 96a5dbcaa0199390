# Ma et al. (2020): the active term of nce_rce alone. It searches weight decay.
_target_: simloss.losses.active_passive.ActivePassiveLoss
label: NCE
kind: logits
alpha: 1.0
total: 1.0
