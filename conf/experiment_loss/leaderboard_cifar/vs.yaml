search: {gamma: 0.2}  # its authors' for CIFAR-10
