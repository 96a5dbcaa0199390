search: {margin: 0.5}  # its authors' for CIFAR-10
