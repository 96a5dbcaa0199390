# @package _global_
# Reduced to suit a laptop. budget_model/cpu has each slow model's own caps.
budget:
  max_splits: 5
  max_repeats: 1
  max_epochs: 20
  small: true
