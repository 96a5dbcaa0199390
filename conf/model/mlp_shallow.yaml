# The regression network of Portera (2026), Tables 10 to 13.
_target_: simloss.models.mlp.MLP
trainer: stacked
depth: 3
width: [11, 50, 15]
dropout: 0.0
training:
  epochs: 2000
  batch_size: null
