# PSED names Waveform, whose classes are balanced; we infer this file from the counts and the
# scores.
name: thyroid_train
title: Thyroid (ann-train, classes 2 and 3)
provider: simloss.data.tabular
inputs: [table]
credit: R. Quinlan (Garavan Institute data); ann version donated by R. Werner. UCI Machine Learning
  Repository, CC BY 4.0.
paper: {psed_row: 14, name: Waveform Database Generator}
recipe:
  separator: whitespace
  classes: ["3": [3], "2": [2]]
expect: {rows: 3679, features: 21, classes: [3488, 191]}
files:
  - path: tabular/thyroid_ann/ann-train.data
    sha256: 3da53a156bda36cb0c97e9f4b6b111c9226c54c4aa00230de5604b787c47e3a6
    sources:
      - url: https://archive.ics.uci.edu/static/public/102/thyroid+disease.zip
        member: ann-train.data
      - url: https://archive.ics.uci.edu/ml/machine-learning-databases/thyroid-disease/ann-train.data
      - url: https://raw.githubusercontent.com/CameronDiao/GLVQ-For-Classification-In-Randomized-NN-And-HDC/dec0fe3169b95a7dc8e224cf1aabcb6be914fc96/data/thyroid/ann-train.data
