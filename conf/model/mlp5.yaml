_target_: simloss.models.mlp.MLP
trainer: stacked
depth: 5
width: 64
dropout: 0.1
