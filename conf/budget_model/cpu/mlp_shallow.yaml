# @package _global_
budget:
  max_epochs: 500
  max_values: 3
