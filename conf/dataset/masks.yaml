# The paper gives no address. That this is its data is our inference: the repository's 816 numbered
# photographs, split 80 : 20, give its 652 training and 164 test images.
name: masks
title: Masks
provider: simloss.data.images
inputs: [table, image]
credit: Prajna Bhandary (2020). No licence stated.
layout: masks
private: true  # photographs of people, which no figure shows
path: null  # your own checkout, in place of a download
expected: {images: 816, classes: 2}
channels: 3
table_size: 32
extractor: null
files:
  - path: images/masks_observations.zip
    sha256: null  # GitHub builds the archive anew; `expected` checks the content
    sources:
      - url: https://github.com/prajnasb/observations/archive/cdcf4501bf7fdec7ac8a4ee245e343b187fa53c7.zip
