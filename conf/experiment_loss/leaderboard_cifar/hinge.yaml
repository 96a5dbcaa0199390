search: {margin: 1.0}  # its source's usual value
