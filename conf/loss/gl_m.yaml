_target_: simloss.losses.generalised.GeneralisedLoss
label: GL_M
kind: objective
tasks: [classification, regression]
knob: gamma_s
similarity: inverse_distance
gamma_s: ${knobs.gamma_s}
relative: ${knobs.relative}
by_class: false
needs_features: true
