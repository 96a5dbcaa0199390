search: {tau: 1.0}  # its source's usual value
