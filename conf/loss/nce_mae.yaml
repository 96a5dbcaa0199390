# Ma et al. (2020). Their CIFAR-10 setting has alpha and beta of 1.
_target_: simloss.losses.active_passive.ActivePassiveLoss
label: NCE+MAE
kind: logits
total: 2.0  # alpha + beta
log_zero: -1.0  # makes the passive term their MAE, 1 - p_y
search: {alpha: [0.02, 1.0, 1.98]}
