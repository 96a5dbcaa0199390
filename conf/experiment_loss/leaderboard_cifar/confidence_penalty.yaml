search: {beta: 0.5}  # the middle of its own grid
