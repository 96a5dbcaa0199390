# A short recipe for images of 32 pixels.
_target_: simloss.models.resnet.ResNet9
trainer: loop
inputs: image
tasks: [classification]
image_size: 32
width: 64
training:
  epochs: 20
  batch_size: 128
  optimizer: sgd
  momentum: 0.9
  schedule: cosine
  precision: auto
  lr: 0.03
  nesterov: true
  weight_decay: 5.0e-4
  warmup_epochs: 2
  clip_norm: 5.0
  augment: {crop: 4, flip: 0.5}
small:
  width: 16
