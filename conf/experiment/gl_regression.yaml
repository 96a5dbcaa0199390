# @package _global_
# Portera (2026), Tables 10 to 13.
defaults:
  - override /protocol: gl_paper
grids:
  - dataset: ${suites.gl_regression}
    model: mlp_shallow
    loss: ${suites.gl_losses}
