search: {scale: 16.0}  # the middle of its own grid
