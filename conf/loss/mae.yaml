# Ghosh et al. (2017). It has no setting, so it searches weight decay.
_target_: simloss.losses.absolute_error.AbsoluteErrorLoss
label: MAE
kind: logits
scale: 2.0  # Ma et al. (2020) have 1
