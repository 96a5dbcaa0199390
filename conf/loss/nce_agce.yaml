# Zhou et al. (2021). Their CIFAR-10 setting has beta 4.
_target_: simloss.losses.asymmetric.AsymmetricLoss
label: NCE+AGCE
kind: logits
alpha: 1.0
a: 6.0
q: 1.5
search: {beta: [0.4, 4.0, 40.0]}
