# Your images, one folder for each class: simloss run dataset=image_folder dataset.path=pets model=cnn
name: null
title: Your images
provider: simloss.data.images
inputs: [table, image]
credit: Your own data.
layout: folders
path: ???
channels: 3  # 1 turns the images grey
# An MLP or an SVM gets the pixels at table_size, or the features of an extractor if one is named.
table_size: 32
extractor: null  # vgg16, vgg19, moco_v3, a timm name, or a Hugging Face model: facebook/dinov2-small
extractor_size: null  # 224
components: null  # reduce the features to this many by PCA on the training part
