# @package _global_
defaults: [/protocol_model/fair/estimators, _self_]
# As for svc.
knobs:
  steps_for:
    gamma_s: {C: 4, gamma: 3}
    weight_decay: {C: 12, gamma: 7}
model:
  C: ${simloss.log_steps:0.003,3.0,${knobs.steps_for.${loss.knob}.C}}
  gamma: ${simloss.log_steps:0.01,1.0,${knobs.steps_for.${loss.knob}.gamma}}
