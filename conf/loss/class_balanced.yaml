# Cui et al. (2019). Their CIFAR-10 setting is in the middle, which is used where nothing chooses.
_target_: simloss.losses.class_balanced.ClassBalancedLoss
label: Class-balanced
kind: logits
search: {beta: [0.99, 0.9999, 0.999]}
