weight: 0.01  # the middle of its own grid
