# Kini et al. (2021). Their CIFAR-10 setting has gamma 0.2.
_target_: simloss.losses.vector_scaling.VectorScalingLoss
label: VS
kind: logits
tau: 1.2
search: {gamma: [0.05, 0.2, 0.4]}
