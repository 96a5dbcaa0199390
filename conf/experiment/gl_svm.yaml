# @package _global_
# Portera (2026), Tables 3 to 9, and GLSVR against SVR.
defaults:
  - override /protocol: gl_paper
grids:
  - dataset: ${suites.gl_classification}
    model: [l1r, l2r, mkl]
    loss: standard
  - dataset: ${suites.gl_classification}
    model: svc
    loss: ${suites.gl_losses}
  - dataset: ${suites.gl_svr}
    model: svr
    loss: ${suites.gl_losses}
