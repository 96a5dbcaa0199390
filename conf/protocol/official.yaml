# @package _global_
# The data set's own test part, with three seeds. The search is that of `fair`.
defaults: [fair, _self_]
protocol:
  scheme: official
  splits: 1
  repeats: 3
  validation_fraction: 0.1  # of the training part, where the set has no validation part
  test_curve: true
