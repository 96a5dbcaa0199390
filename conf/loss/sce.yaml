# Wang et al. (2019). Their alpha / beta is 0.01 on MNIST, 0.1 on CIFAR-10 and 60 on CIFAR-100.
_target_: simloss.losses.symmetric_cross_entropy.SymmetricCrossEntropyLoss
label: SCE
kind: logits
beta: 1.0
log_zero: -4.0  # the paper's; its code has -9.21
search: {alpha: [0.01, 0.1, 60.0]}
