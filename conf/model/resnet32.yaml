# He et al.'s (2016) network for CIFAR-10, with the recipe of Cao et al. (2019) but for the cosine.
_target_: simloss.models.resnet.ResNet
trainer: loop
inputs: image
tasks: [classification]
image_size: 32
blocks: [5, 5, 5]
width: 16
shortcut: pad
training:
  epochs: 200
  batch_size: 128
  optimizer: sgd
  momentum: 0.9
  schedule: cosine
  precision: auto
  lr: 0.1
  weight_decay: 2.0e-4
  warmup_epochs: 5
  augment: {crop: 4, flip: 0.5}
small:
  blocks: [1, 1, 1]
