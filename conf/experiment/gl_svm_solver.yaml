# @package _global_
# The paper's own solver, Algorithm 1, in place of majorise-minimise.
defaults:
  - override /protocol: gl_paper
grids:
  - dataset: [sonar, haberman]
    model: svc
    loss: [gl_i, gl_g, gl_q, gl_m]
    model.solver: paper
