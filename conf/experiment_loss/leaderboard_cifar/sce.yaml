search: {alpha: 0.1}  # its authors' for CIFAR-10
log_zero: -9.21  # as in their code
