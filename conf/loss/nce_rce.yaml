# Ma et al. (2020).
_target_: simloss.losses.active_passive.ActivePassiveLoss
label: NCE+RCE
kind: logits
total: 10.0  # alpha + beta
log_zero: -4.0
search: {alpha: [0.1, 5.0, 9.9]}
