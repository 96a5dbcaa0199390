# @package _global_
trainer:
  epochs: 2
grids:
  - {dataset: [toy], model: mlp3, loss: [ce, ce_psed]}
