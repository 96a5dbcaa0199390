# Portera (2026), Tables 18 and 19. The paper gives Adam, the rate, the batch size and the threefold
# training set; the layers, the image size, the epochs and the augmentations are our inference.
_target_: simloss.models.cnn.MasksCNN
trainer: loop
inputs: image
tasks: [classification]
image_size: 224
channels: [32, 64, 128, 128]
widths: [512, 256, 10]
training:
  epochs: 20
  batch_size: 64
  optimizer: adam
  lr: 7.5e-5
  passes: 3
  augment: {flip: 0.5, rotation: 15.0, shift: 0.1, zoom: 0.1}
small:
  image_size: 32
  channels: [16, 32, 64, 64]
