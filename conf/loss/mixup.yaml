# Zhang et al. (2018): cross-entropy on mixed inputs. Their CIFAR-10 setting is 1.
_target_: simloss.losses.cross_entropy.CrossEntropy
label: Mixup
kind: objective
needs_features: false
search: {mixup: [0.2, 1.0, 4.0]}
