# @package _global_
budget:
  max_splits: 1
  max_epochs: 15
