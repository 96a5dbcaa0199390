# Wen et al. (2016), added to cross-entropy.
_target_: simloss.losses.center.CenterLoss
label: Center
weight: [0.001, 0.01, 0.1]
