# EasyMKL over the GL paper's eight RBF kernels. The paper does not say which MKL it used.
_target_: simloss.svm.mkl.EasyMKL
trainer: estimator
inputs: table
tasks: [classification]
losses: [standard]
gamma_min: 1.0e-6
gamma_max: 10.0
kernels: 8
lam: [0.01, 0.1, 0.5, 0.9]
C: [0.01, 0.1, 1.0, 10.0, 100.0, 1000.0, 10000.0, 100000.0]
