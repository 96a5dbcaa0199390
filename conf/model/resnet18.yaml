# He et al. (2016) for images of 32 pixels: a 3 x 3 first layer, and no pooling after it.
_target_: simloss.models.resnet.ResNet
trainer: loop
inputs: image
tasks: [classification]
image_size: 32
blocks: [2, 2, 2, 2]
width: 64
shortcut: project
training:
  epochs: 200
  batch_size: 128
  optimizer: sgd
  momentum: 0.9
  schedule: cosine
  precision: auto
  lr: 0.1
  weight_decay: 5.0e-4
  augment: {crop: 4, flip: 0.5}
small:
  width: 16
