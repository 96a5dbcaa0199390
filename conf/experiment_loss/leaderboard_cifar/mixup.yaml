search: {mixup: 1.0}  # its authors' for CIFAR-10
