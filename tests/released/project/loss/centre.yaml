_target_: centre_loss.CentreLoss
scale: 1.0
