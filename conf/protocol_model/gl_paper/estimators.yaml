# @package _global_
# Tables 3 to 9: no scaling, five folds in file order, the best candidate on each TEST fold.
protocol:
  scheme: folds
  splits: 5
  repeats: 1
  shuffle: false
  standardise: false
  select_per: split
knobs:
  gamma_s: [100.0, 10.0, 1.0, 0.1, 0.01, 0.001, 0.0001]
