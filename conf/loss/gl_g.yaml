_target_: simloss.losses.generalised.GeneralisedLoss
label: GL_G
kind: objective
tasks: [classification, regression]
knob: gamma_s
similarity: gaussian
gamma_s: ${knobs.gamma_s}
relative: ${knobs.relative}
by_class: false
needs_features: true
