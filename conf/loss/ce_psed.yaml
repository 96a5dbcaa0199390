_target_: simloss.losses.psed_loss.PSEDLoss
label: CE-PSED
kernel: cosine  # or linear, or rbf
gamma: 1.0  # of the rbf kernel
