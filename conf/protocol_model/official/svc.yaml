# @package _global_
# The grids of `fair`, on the one validation part.
defaults: [fair/svc, _self_]
protocol:
  scheme: official
  splits: 1
  inner_folds: 0
