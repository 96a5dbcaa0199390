# Wang et al. (2024). On CIFAR-10 their alpha / beta is 0.002, and 0.5 under human labels.
_target_: simloss.losses.epsilon_softmax.EpsilonSoftmaxLoss
label: ε-softmax
kind: logits
beta: 5.0
m: 1.0e+5
search: {alpha: [0.001, 0.01, 2.5]}
