# @package _global_
# Theorem 5.2 of Wang et al. (2025) beside the observed gap, for MLPs trained with the RBF kernel.
defaults:
  - override /protocol: psed_paper
study: simloss.papers.psed.bound.measure
keep_model: true
loss:
  kernel: rbf
grids:
  - dataset: [blood, pima, qsar, yeast]
    model: mlp3
    loss: ce_psed
