# @package _global_
budget:
  max_repeats: 3  # one seed would give no interval
  max_epochs: 10
  max_values: 3
protocol:
  max_train_rows: 10000
