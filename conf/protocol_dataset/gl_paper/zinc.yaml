# @package _global_
# Table 17: batch 128, 200 epochs, and no choice of epoch.
protocol:
  epoch: last
trainer:
  epochs: 200
  batch_size: 128
