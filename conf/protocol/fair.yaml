# @package _global_
# Ten stratified 5:2:3 splits, with settings and epoch chosen on validation data within each.
# Every loss gets six candidates: two learning rates times three values of one setting.
trainer:
  lr: >-
    ${simloss.rates:${model.training.lr},${protocol.trials},
    ${simloss.times:${model.training.lr},[1,3]}}
  weight_decay: >-
    ${simloss.if_searching:${loss.knob},${loss.search},
    ${model.training.weight_decay},${knobs.decay_for.weight_decay}}
knobs:
  weight: [0.1, 1.0, 10.0]
  gamma_s: [1.0, 10.0, 100.0]
  relative: true
  decay_for:
    # A loss with nothing of its own to search searches this.
    weight_decay: ${simloss.decays:${model.training.weight_decay}}
