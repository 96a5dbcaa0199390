# Hermans et al. (2017), added to cross-entropy.
_target_: simloss.losses.triplet.TripletLoss
label: Triplet
weight: 1.0
search: {margin: [0.1, 0.3, 1.0]}
