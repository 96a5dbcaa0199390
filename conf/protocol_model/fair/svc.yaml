# @package _global_
defaults: [/protocol_model/fair/estimators, _self_]
# Without gamma_S to search, the same ranges are cut finer, to give as many candidates as GL has.
knobs:
  steps_for:
    gamma_s: {C: 8, gamma: 8}  # times 7 values of gamma_S
    weight_decay: {C: 28, gamma: 16}
model:
  standard_solver: mm
  C: ${simloss.log_steps:0.01,100000.0,${knobs.steps_for.${loss.knob}.C}}
  gamma: ${simloss.log_steps:0.000001,10.0,${knobs.steps_for.${loss.knob}.gamma}}
