# @package _global_
# Your loss on the 20 tables, compared fairly: add loss=ce,my_loss.
grids:
  - dataset: ${suites.psed_tables}
    model: mlp3
    loss: [ce, ce_psed]
