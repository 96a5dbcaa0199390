# Ma et al. (2020) for MNIST, with the weight decay and momentum of their configs.
_target_: simloss.models.cnn.PlainCNN
trainer: loop
inputs: image
tasks: [classification]
image_size: 28
stages: [[32], [64]]
width: 128
training:
  epochs: 50
  batch_size: 128
  optimizer: sgd
  momentum: 0.9
  schedule: cosine
  precision: auto
  lr: 0.01
  final_lr_factor: 0.1
  nesterov: true
  weight_decay: 1.0e-2
  clip_norm: 5.0
