# An RBF support vector regressor. The GL paper gives no grid; this one suits standardised data.
_target_: simloss.svm.estimators.GLSVR
trainer: estimator
inputs: table
tasks: [regression]
losses: [standard, gl_i, gl_g, gl_q, gl_m]
solver: mm  # for the GL losses: mm or paper
standard_solver: mm  # for loss=standard: mm or libsvm
epsilon: 0.1
C: [0.003, 0.03, 0.3, 3.0]
gamma: [0.01, 0.1, 1.0]
