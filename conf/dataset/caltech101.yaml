# The paper has 8,641 of the 8,677 images and 256 features from "VGG". It says neither which images
# it left out, nor which VGG, nor how it reduced them: VGG-16 and PCA are our inference.
name: caltech101
title: Caltech-101
provider: simloss.data.images
inputs: [table, image]
credit: Fei-Fei, Fergus and Perona (2004). CC BY 4.0.
paper: {psed_row: 24, name: Caltech-101, extractor: vgg16}
layout: caltech101
path: null  # your own 101_ObjectCategories, in place of a download
expected: {images: 8677, classes: 101}
channels: 3
table_size: 32
extractor: vgg16
extractor_size: null  # 224, or the stand-in's own size
components: 256
files:
  - path: images/caltech-101.zip
    sha256: null
    md5: 3138e1922a9193bfa496528edbbc45d0
    sources:
      - url: https://data.caltech.edu/records/mzrjq-6wc02/files/caltech-101.zip
stand_in:
  note: 7,777 of the 8,677 images, in 99 of the 101 classes, resized to 96 x 96.
  layout: folders
  extractor_size: 96
  files:
    - path: images/caltech101_99class_96px.tar.gz
      sha256: 0c41383390b96f4842c760725e62aeb14e8639f6858615c5c3977271bb1f2e54
