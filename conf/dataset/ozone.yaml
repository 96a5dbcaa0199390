# The date is dropped. The 688 rows with gaps stay, and are imputed from the training part.
name: ozone
title: Ozone Level Detection (one hour)
provider: simloss.data.tabular
inputs: [table]
credit: K. Zhang, W. Fan, X. Yuan. UCI Machine Learning Repository, CC BY 4.0.
paper: {psed_row: 11, name: Ozone Level Detection}
recipe:
  drop: [column_1]
  classes: [normal day: [0], ozone day: [1]]
expect: {rows: 2536, features: 72, classes: [2463, 73]}
files:
  - path: tabular/ozone/onehr.data
    sha256: 342aceeafccd3994b2f5ee70c80f825e5d2d11e3224a83b3cc05fd11acaa7121
    sources:
      - url: https://archive.ics.uci.edu/static/public/172/ozone+level+detection.zip
        member: onehr.data
      - url: https://archive.ics.uci.edu/ml/machine-learning-databases/ozone/onehr.data
      - url: https://raw.githubusercontent.com/CameronDiao/GLVQ-For-Classification-In-Randomized-NN-And-HDC/dec0fe3169b95a7dc8e224cf1aabcb6be914fc96/data/ozone/onehr.data
        repair: spaces_to_commas
