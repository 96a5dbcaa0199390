# @package _global_
budget:
  max_splits: 1
  max_values: 3
