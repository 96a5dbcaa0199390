_target_: simloss.losses.sed_loss.SEDLoss
label: CE-SED
kernel: cosine  # or linear, or rbf
gamma: 1.0  # of the rbf kernel
