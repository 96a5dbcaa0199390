# The model's usual loss: ce or mse for a network, its own for an estimator.
label: standard
kind: objective
tasks: [classification, regression]
knob: weight_decay
needs_features: false
