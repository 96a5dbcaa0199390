_target_: simloss.losses.inform_loss.InformLoss
label: CE-inform
kernel: cosine  # or linear, or rbf
gamma: 1.0  # of the rbf kernel
