search: {l1: 5.0e-5}  # its authors' for CIFAR-10, in place of weight decay
