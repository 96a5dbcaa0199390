# Portera (2026), Table 21. The layers' sizes, the betas and the augmentations are inferred from
# github.com/iVishalr/cifar10-pytorch, which has the paper's learning rate to every digit.
_target_: simloss.models.cnn.CifarCNN
trainer: loop
inputs: image
tasks: [classification]
image_size: 32
channels: [8, 32, 64, 128, 256]
widths: [256, 128, 64]
training:
  epochs: 50
  batch_size: 64
  optimizer: adam
  lr: 0.00023570926966106847
  betas: [0.9, 0.995]
  weight_decay: 5.0e-4
  augment: {flip: 0.5, rotation: 10.0, brightness: 0.5}
small:
  channels: [8, 16, 32, 64, 128]
