# Lin et al. (2017); Mukhoti et al. (2020) for calibration.
_target_: simloss.losses.focal.FocalLoss
label: Focal
kind: logits
search: {gamma: [0.5, 2.0, 5.0]}
