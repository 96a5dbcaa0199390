# Wang et al. (2025), Table 12. The paper gives AdamW, the rate, the batch size and the epochs;
# ConvNeXt-T, training from scratch and the weight decay are our inference.
_target_: simloss.models.convnext.ConvNeXt
trainer: loop
inputs: image
tasks: [classification]
image_size: 224
channels: [96, 192, 384, 768]
depths: [3, 3, 9, 3]
stochastic_depth: 0.1
layer_scale: 1.0e-6
pretrained: false
training:
  epochs: 100
  batch_size: 64
  optimizer: adamw
  lr: 4.0e-3
  weight_decay: 0.05
small:
  image_size: 32
  channels: [32, 64, 128]
  depths: [1, 1, 1]
  layer_scale: 1.0  # blocks that start at 1e-6 barely wake in a short run
