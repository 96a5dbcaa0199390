# Wang et al. (2019).
_target_: simloss.losses.symmetric_cross_entropy.SymmetricCrossEntropyLoss
label: SCE
kind: logits
beta: 1.0
log_zero: -4.0  # the paper's; its code has -9.21
search: {alpha: [0.1, 1.0, 6.0]}
