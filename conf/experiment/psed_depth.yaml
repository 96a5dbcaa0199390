# @package _global_
# Wang et al. (2025), Tables 6 and 7, and with them 3, 9 and 10.
defaults:
  - override /protocol: psed_paper
grids:
  - dataset: ${suites.psed_tables}
    model: [mlp5, mlp8]
    loss: ${suites.psed_losses}
  - dataset: ${suites.psed_images}
    model: [mlp5, mlp8]
    loss: ${suites.psed_losses}
  - dataset: ${suites.psed_tables}
    model: [mlp5, mlp8]
    loss: ce_psed
    loss.coupling: joint
    extra: true
  - dataset: ${suites.psed_images}
    model: [mlp5, mlp8]
    loss: ce_psed
    loss.coupling: joint
    extra: true
