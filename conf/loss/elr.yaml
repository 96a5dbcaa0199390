# Liu et al. (2020). Their CIFAR-10 setting has a strength, their lambda, of 3.
_target_: simloss.losses.early_learning.EarlyLearningLoss
label: ELR
kind: logits
beta: 0.7
search: {strength: [1.0, 3.0, 7.0]}
