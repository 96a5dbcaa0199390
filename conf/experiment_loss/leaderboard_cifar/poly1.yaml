search: {epsilon: 2.0}  # its source's usual value
