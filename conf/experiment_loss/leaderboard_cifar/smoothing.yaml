search: {epsilon: 0.1}  # its source's usual value
