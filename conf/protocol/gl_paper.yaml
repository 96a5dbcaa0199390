# @package _global_
# Portera (2026) for networks, as we infer it: three runs on one split are averaged, and both
# gamma_S and a classifier's epoch are chosen ON THE TEST DATA.
protocol:
  scheme: predefined
  splits: 1
  repeats: 3
  test_fraction: 0.2
  standardise_targets: false
  select_on: test
  select_per: run
