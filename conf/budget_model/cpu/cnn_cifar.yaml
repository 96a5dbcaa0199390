# @package _global_
budget:
  max_splits: 1
  max_epochs: 12
knobs:
  paper_gamma_s: [1.0, 0.01]
