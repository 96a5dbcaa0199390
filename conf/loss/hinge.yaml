# Weston and Watkins (1999).
_target_: simloss.losses.hinge.HingeLoss
label: Hinge
kind: logits
search: {margin: [0.1, 1.0, 10.0]}
