# @package _global_
# Wang et al. (2025): ten stratified 5:2:3 splits, one setting, the epoch chosen on validation data.
protocol:
  splits: 10
