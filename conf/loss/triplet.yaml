# Hermans et al. (2017), added to cross-entropy. It searches the protocol's weights: the margin
# changes no gradient while a batch's hardest triplets all violate it, as they mostly do.
_target_: simloss.losses.triplet.TripletLoss
label: Triplet
margin: 0.2
