# @package _global_
# Wang et al. (2025), Table 12.
defaults:
  - override /protocol: psed_paper
grids:
  - dataset: ${suites.psed_images}
    model: [vit, convnext]
    loss: [ce, ce_psed]
