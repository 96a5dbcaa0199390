# Szegedy et al. (2016).
_target_: simloss.losses.label_smoothing.LabelSmoothingLoss
label: Label smoothing
kind: logits
search: {epsilon: [0.05, 0.1, 0.3]}
