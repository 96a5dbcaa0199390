# @package _global_
budget:
  max_splits: 1
  max_epochs: 10
knobs:
  paper_gamma_s: [1.0, 0.01]
model:
  training:
    lr: 0.0003  # the paper's rate is meant for more steps of a wider network
