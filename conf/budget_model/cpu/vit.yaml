# @package _global_
defaults: [cpu/table12, _self_]
model:
  training:
    lr: 0.01  # at the paper's 0.001, SGD barely starts in so few steps
