# @package _global_
# Seconds: enough to see that everything runs, and no evidence of anything.
budget:
  max_splits: 2
  max_repeats: 1
  max_epochs: 5
  max_values: 2
  small: true
protocol:
  max_rows: 600
