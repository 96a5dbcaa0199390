# Lin et al. (2017); Mukhoti et al. (2020) for calibration.
_target_: simloss.losses.focal.FocalLoss
label: Focal
kind: logits
search: {gamma: [0.5, 2.0, 5.0]}
detach: false  # true gives the factor no gradient, as in Ma et al. (2020)
