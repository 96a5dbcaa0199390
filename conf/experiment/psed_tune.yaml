# @package _global_
# What `make tune-psed` chooses from: CE-PSED at 3 layers on the first three splits.
defaults:
  - override /protocol: psed_paper
protocol:
  splits: 3
trainer:
  lr: [0.001, 0.003]
grids:
  - dataset: ${suites.psed_tables}
    model: mlp3
    loss: ce_psed
    model.width: [64, 128, 256]
  - dataset: ${suites.psed_images}
    model: mlp3
    loss: ce_psed
    model.width: [64, 128, 256]
