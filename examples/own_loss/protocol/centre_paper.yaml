# @package _global_
# The set-up of the paper in paper/centre: three splits, ten epochs, and nothing searched.
protocol:
  splits: 3
trainer:
  epochs: 10
  batch_size: 32
