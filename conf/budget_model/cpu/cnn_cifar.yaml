# @package _global_
budget:
  max_splits: 1
  max_epochs: 12
protocol:
  max_train_rows: 10000
knobs:
  paper_gamma_s: [1.0, 0.01]
model:
  training:
    lr: 0.001  # the paper's rate is meant for twenty times as many steps
