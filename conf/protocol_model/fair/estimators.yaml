# @package _global_
# 5 x 5 nested, stratified folds.
protocol:
  scheme: folds
  splits: 5
  test_fraction: 0.2
  inner_folds: 5
knobs:
  gamma_s: [1000.0, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0]
