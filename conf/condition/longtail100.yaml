# @package _global_
# Training and validation rows are removed until the largest class is 100 times the smallest.
condition:
  imbalance: 100.0
metric: balanced_accuracy
