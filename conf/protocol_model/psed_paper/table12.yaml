# @package _global_
# Table 12's one 7:3 split has no validation part, so the last epoch counts. Nothing is chosen.
protocol:
  splits: 1
  select_on: test
  epoch: last
