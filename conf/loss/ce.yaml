_target_: simloss.losses.cross_entropy.CrossEntropy
label: CE
kind: objective
tasks: [classification]
knob: weight_decay
needs_features: false
