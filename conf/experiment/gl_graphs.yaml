# @package _global_
# Portera (2026), Tables 14 to 17.
defaults:
  - override /protocol: gl_paper
grids:
  - dataset: ${suites.gl_graphs}
    model: gin
    loss: ${suites.gl_losses}
