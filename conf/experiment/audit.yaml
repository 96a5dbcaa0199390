# @package _global_
# The similarity losses against cross-entropy, compared fairly; and the frozen-encoder control.
grids:
  - dataset: ${suites.psed_tables}
    model: [mlp3, mlp8]
    loss: ${suites.psed_losses}
  - dataset: ${suites.psed_tables}
    model: [mlp3, mlp8]
    loss: ce_frozen
    protocol: psed_paper
