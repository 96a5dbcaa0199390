# The paper has 256 features from MoCo v3 and names no checkpoint: ResNet-50 after 300 epochs and
# PCA are our inference.
name: imagenet10
title: ImageNet-10
provider: simloss.data.images
inputs: [table, image]
credit: >-
  Deng et al. (2009); the stand-in is Jeremy Howard's selection. For non-commercial research and
  education; the images belong to their owners.
paper: {psed_row: 25, name: ImageNet, extractor: moco_v3}
layout: imagenet
path: null  # your ImageNet-1k folder; it needs an account at image-net.org
synsets: [n02056570, n02085936, n02128757, n02690373, n02692877,
          n03095699, n04254680, n04285008, n04467665, n07747607]
expected: {images: 13000, classes: 10}
channels: 3
table_size: 32
extractor: moco_v3
extractor_size: null  # 224, or the stand-in's own size
components: 256
stand_in:
  note: 1,300 Imagenette images, resized to 128 x 128; its ten classes are not ImageNet-10's.
  layout: folders
  extractor_size: 128
  files:
    - path: images/imagenette_1300_128px.tar.gz
      sha256: 24cbd3600122a21ea9dc52e29f474de4c59402423ef1a7be54d6a7a1e5e66aec
