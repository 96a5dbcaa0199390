# @package _global_
# What the protocol asks.
budget:
  small: false
