# Ye et al. (2023), with their CIFAR-10 settings. It searches the L1 penalty, as others do decay.
_target_: simloss.losses.active_negative.ActiveNegativeLoss
label: ANL-CE
kind: logits
alpha: 5.0
beta: 5.0
search: {l1: [5.0e-6, 5.0e-5, 5.0e-4]}
