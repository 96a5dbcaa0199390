search: {target: 1.0}  # its source's usual value
