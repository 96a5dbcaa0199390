# The two classes are inferred from the row count and imbalance in PSED's Table 4.
name: cardiotocography
title: Cardiotocography (normal against suspect)
provider: simloss.data.tabular
inputs: [table]
credit: D. Ayres de Campos, J. Bernardes, J. P. Marques de Sá. UCI Machine Learning Repository, CC
  BY 4.0.
paper: {psed_row: 10, name: Cardiotocography}
recipe:
  sheet: Data
  skip_rows: 1
  positions: [11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
    46]
  header: true
  classes: [normal: [1], suspect: [2]]
expect: {rows: 1950, features: 21, classes: [1655, 295]}
files:
  - path: tabular/cardiotocography/CTG.xls
    sha256: d6aa62e82625e59f9d5b05bc8fc52af9ea67bdf2a23f1faca8511d5618fcb421
    sources:
      - url: https://archive.ics.uci.edu/static/public/193/cardiotocography.zip
        member: CTG.xls
      - url: https://archive.ics.uci.edu/ml/machine-learning-databases/00193/CTG.xls
      - url: https://raw.githubusercontent.com/CameronDiao/GLVQ-For-Classification-In-Randomized-NN-And-HDC/dec0fe3169b95a7dc8e224cf1aabcb6be914fc96/data/cardiotocography-10clases/CTG.xls
