search: {gamma: 2.0}  # its source's usual value
