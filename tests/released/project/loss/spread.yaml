_target_: own_parts.Spread
label: My spread
kind: similarity
tasks: [classification, regression]
knob: weight
weight: [0.01, 0.1]
coupling: joint
power: 2
