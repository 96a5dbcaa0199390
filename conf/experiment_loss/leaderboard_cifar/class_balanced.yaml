search: {beta: 0.9999}  # its authors' for CIFAR-10
