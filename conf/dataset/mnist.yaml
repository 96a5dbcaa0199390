# The paper does not say how it sampled. A tenth of each digit of all 70,000 images gives its 6,996
# rows and its imbalance of 1.25 : 1; which images they were is unknown.
name: mnist
title: MNIST
provider: simloss.data.images
inputs: [table, image]
credit: LeCun, Cortes and Burges (1998). Commonly distributed as CC BY-SA 3.0.
paper: {psed_row: 22, name: Mnist}
layout: mnist
share: 0.1  # 1 is the whole set with its official parts, which protocol=official takes
expected: {images: 6996, classes: 10}
channels: 1
table_size: 28
extractor: null
# For asymmetric noise, as Ma et al. (2020) have it.
class_map: {"7": "1", "2": "7", "5": "6", "6": "5", "3": "8"}
files:
  - path: images/MNIST/raw/train-images-idx3-ubyte
    sha256: ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db
    sources:
      - url: https://ossci-datasets.s3.amazonaws.com/mnist/train-images-idx3-ubyte.gz
      - url: https://storage.googleapis.com/cvdf-datasets/mnist/train-images-idx3-ubyte.gz
  - path: images/MNIST/raw/train-labels-idx1-ubyte
    sha256: 65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5
    sources:
      - url: https://ossci-datasets.s3.amazonaws.com/mnist/train-labels-idx1-ubyte.gz
      - url: https://storage.googleapis.com/cvdf-datasets/mnist/train-labels-idx1-ubyte.gz
  - path: images/MNIST/raw/t10k-images-idx3-ubyte
    sha256: 0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7
    sources:
      - url: https://ossci-datasets.s3.amazonaws.com/mnist/t10k-images-idx3-ubyte.gz
      - url: https://storage.googleapis.com/cvdf-datasets/mnist/t10k-images-idx3-ubyte.gz
  - path: images/MNIST/raw/t10k-labels-idx1-ubyte
    sha256: ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2
    sources:
      - url: https://ossci-datasets.s3.amazonaws.com/mnist/t10k-labels-idx1-ubyte.gz
      - url: https://storage.googleapis.com/cvdf-datasets/mnist/t10k-labels-idx1-ubyte.gz
