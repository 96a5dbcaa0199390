_target_: own_parts.Smoothed
kind: objective
tasks: [classification]
knob: weight_decay
smoothing: 0.1
