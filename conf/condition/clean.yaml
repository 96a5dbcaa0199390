# The data as it is.
noise: 0.0
