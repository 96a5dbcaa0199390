# @package _global_
# Algorithm 1, with the width and learning rate that `make tune-psed` chose for the data set.
defaults:
  - /protocol_model/psed_paper/tuned_values
  - _self_
model:
  width: ${simloss.tuned:${tuned},${dataset.name},width,64}
trainer:
  lr: ${simloss.tuned:${tuned},${dataset.name},lr,0.001}
knobs:
  coupling: detached
