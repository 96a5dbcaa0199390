# An RBF support vector classifier on the GL paper's grid.
_target_: simloss.svm.estimators.GLSVC
trainer: estimator
inputs: table
tasks: [classification]
losses: [standard, gl_i, gl_g, gl_q, gl_m]
solver: mm  # for the GL losses: mm or paper
standard_solver: libsvm  # for loss=standard: libsvm gives the published scores, mm is much quicker
C: [0.01, 0.1, 1.0, 10.0, 100.0, 1000.0, 10000.0, 100000.0]
gamma: [1.0e-6, 1.0e-5, 1.0e-4, 0.001, 0.01, 0.1, 1.0, 10.0]
