# @package _global_
# Wang et al. (2025), Table 2.
defaults:
  - override /protocol: psed_paper
grids:
  - dataset: ${suites.psed_images}
    model: mlp3
    loss: ${suites.psed_losses}
  - dataset: ${suites.psed_images}
    model: mlp3
    loss: ce_psed
    loss.coupling: joint
    extra: true
