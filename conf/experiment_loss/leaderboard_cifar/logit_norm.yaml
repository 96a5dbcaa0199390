search: {temperature: 0.04}  # the middle of its own grid
