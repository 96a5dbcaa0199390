_target_: simloss.losses.generalised.GeneralisedLoss
label: GL_I
kind: objective
tasks: [classification, regression]
knob: weight_decay
similarity: identity
by_class: false
needs_features: false
