# Leng et al. (2022).
_target_: simloss.losses.poly1.Poly1Loss
label: Poly-1
kind: logits
search: {epsilon: [-1.0, 1.0, 2.0]}
