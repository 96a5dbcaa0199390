# @package _global_
# Tables 10 to 13: five folds, gamma_S chosen on each test fold, the last epoch.
protocol:
  scheme: folds
  splits: 5
  select_per: split
  epoch: last
