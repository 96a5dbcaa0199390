search: {alpha: 0.01}  # its authors' for CIFAR-10 under symmetric noise
