# Wang et al. (2025), Table 12. The paper gives SGD, the rate, the batch size and the epochs;
# ViT-B/16, training from scratch and the momentum are our inference.
_target_: simloss.models.vit.ViT
trainer: loop
inputs: image
tasks: [classification]
image_size: 224
patch_size: 16
depth: 12
heads: 12
width: 768
mlp_width: 3072
pretrained: false
training:
  epochs: 100
  batch_size: 64
  optimizer: sgd
  lr: 1.0e-3
  momentum: 0.9
small:
  image_size: 32
  patch_size: 8
  depth: 3
  heads: 4
  width: 96
  mlp_width: 192
