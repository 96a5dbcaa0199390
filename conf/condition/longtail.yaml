# @package _global_
# Training and validation rows are removed until the largest class is 20 times the smallest.
condition:
  imbalance: 20.0
metric: balanced_accuracy
