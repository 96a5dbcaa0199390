# Portera (2026), Tables 14 to 17: three GIN layers of 64 units, 100 epochs at batch 32.
# Inferred, since the paper is silent: a two-layer MLP in each, no batch norm, sum pooling, Adam.
_target_: simloss.models.gin.GIN
trainer: loop
inputs: graph
tasks: [classification, regression]
width: 64
layers: 3
training:
  epochs: 100
  batch_size: 32
  optimizer: adam
  lr: 0.001
