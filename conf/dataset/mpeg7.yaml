# The paper has 6,000 features and does not say of what; 75 x 80 pixels is our inference.
name: mpeg7
title: MPEG-7 shapes
provider: simloss.data.images
inputs: [table, image]
credit: Latecki, Lakamper and Eckhardt (2000), CE-Shape-1 Part B. No licence stated.
paper: {psed_row: 21, name: Mpeg}
layout: mpeg7
expected: {images: 1400, classes: 70}
channels: 1
table_size: [75, 80]
extractor: null
files:
  - copy: gif
    path: images/MPEG7dataset.zip
    sha256: null  # none is published; `expected` checks the content
    sources:
      - url: https://dabi.temple.edu/external/shape/MPEG7/MPEG7dataset.zip
  - copy: png  # the same shapes, from github.com/wvenialbo/mpeg7ce1dataset
    path: images/mpeg7_ce_shape1_b.tar.gz
    sha256: 264721be71db4e9ad6828198c017dc9833c92410ca1c59b95cb6e02b08c94778
