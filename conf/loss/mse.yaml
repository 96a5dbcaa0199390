_target_: simloss.losses.squared_error.MeanSquaredError
label: MSE
kind: objective
tasks: [regression]
knob: weight_decay
needs_features: false
