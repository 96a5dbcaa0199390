name: cifar10
title: CIFAR-10
provider: simloss.data.images
inputs: [table, image]
credit: Krizhevsky, Nair and Hinton (2009). No licence stated; the authors ask for a citation.
layout: cifar10
expected: {images: 60000, classes: 10}
channels: 3
table_size: 32
extractor: null
files:
  - path: images/cifar-10-binary.tar.gz
    sha256: c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd
    sources:
      - url: https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz
stand_in:
  note: A random 10,000 of the 50,000 training images and 2,000 of the 10,000 test images.
  layout: folders
  files:
    - path: images/cifar10_subset_12k.tar.gz
      sha256: 579a4543971ac0a57ec2feb8e530d58cf900fa727e8be3ce78b9ff8de8dec832
