# @package _global_
# Wang et al. (2025), Figures 1 and 2, and the counter-example to GL's convexity.
defaults:
  - override /protocol: psed_paper
grids:
  - dataset: psed_properties
    model: mlp3
    loss: ce_psed
