# @package _global_
# Ma et al. (2020): three seeds train on the whole training part, and the last epoch is scored.
protocol:
  scheme: official
  splits: 1
  repeats: 3
  validation_fraction: 0.0
  epoch: last
  test_curve: true
