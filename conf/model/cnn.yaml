# A small general network for a user's images.
_target_: simloss.models.cnn.SmallCNN
trainer: loop
inputs: image
tasks: [classification]
image_size: 32
channels: [32, 64, 128]
width: 128
dropout: 0.1
training:
  epochs: 30
  batch_size: 64
  optimizer: adam
  lr: 1.0e-3
small:
  channels: [16, 32, 64]
