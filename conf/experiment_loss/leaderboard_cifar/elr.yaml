search: {strength: 3.0}  # its authors' for CIFAR-10
