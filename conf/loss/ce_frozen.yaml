_target_: simloss.losses.frozen_encoder.FrozenEncoder
label: CE-frozen
kind: objective
tasks: [classification]
knob: weight_decay
needs_features: false
