# Ma et al. (2020) for CIFAR-10.
_target_: simloss.models.cnn.PlainCNN
trainer: loop
inputs: image
tasks: [classification]
image_size: 32
stages: [[64, 64], [128, 128], [196, 196]]
width: 256
training:
  epochs: 120
  batch_size: 128
  optimizer: sgd
  momentum: 0.9
  schedule: cosine
  precision: auto
  lr: 0.01
  weight_decay: 1.0e-4
  clip_norm: 5.0
  augment: {crop: 4, flip: 0.5}
small:
  stages: [[16, 16], [32, 32], [48, 48]]
