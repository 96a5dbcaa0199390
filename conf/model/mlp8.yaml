_target_: simloss.models.mlp.MLP
trainer: stacked
depth: 8
width: 64
dropout: 0.1
