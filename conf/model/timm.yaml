# Any network of timm's, at its own size and normalisation, with a usual recipe for fine-tuning.
_target_: simloss.models.timm_encoder.TimmEncoder
trainer: loop
inputs: image
tasks: [classification]
name: resnet18.a1_in1k
pretrained: false
image_size: ${simloss.timm_size:${model.name}}
training:
  epochs: 20
  batch_size: 64
  optimizer: adamw
  lr: 1.0e-4
  weight_decay: 0.05
  schedule: cosine
  warmup_epochs: 1
  precision: auto
  augment: {flip: 0.5}
