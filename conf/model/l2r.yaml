# Logistic regression with an L2 penalty: the GL paper's L2R, by our inference.
_target_: simloss.svm.logistic.Logistic
trainer: estimator
inputs: table
tasks: [classification]
losses: [standard]
penalty: l2
max_iter: 1000
C: [0.01, 0.1, 1.0, 10.0, 100.0, 1000.0, 10000.0, 100000.0]
