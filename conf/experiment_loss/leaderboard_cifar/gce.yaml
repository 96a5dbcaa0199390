search: {q: 0.7}  # its authors' for CIFAR-10
