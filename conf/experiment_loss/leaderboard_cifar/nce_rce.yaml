search: {alpha: 1.0}  # its authors' for CIFAR-10, as is a beta of 1
total: 2.0
log_zero: -9.21  # as in their code
