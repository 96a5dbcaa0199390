# @package _global_
# The SVM comparison with equal numbers of candidates, chosen inside the training folds.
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
