search: {beta: 4.0}  # its authors' for CIFAR-10
