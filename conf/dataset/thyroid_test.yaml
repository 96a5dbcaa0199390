# PSED names Gender Gap in Spanish WP; we infer this file from the counts and the scores.
name: thyroid_test
title: Thyroid (ann-test, classes 2 and 3)
provider: simloss.data.tabular
inputs: [table]
credit: R. Quinlan (Garavan Institute data); ann version donated by R. Werner. UCI Machine Learning
  Repository, CC BY 4.0.
paper: {psed_row: 13, name: Gender Gap in Spanish WP}
recipe:
  separator: whitespace
  classes: ["3": [3], "2": [2]]
expect: {rows: 3355, features: 21, classes: [3178, 177]}
files:
  - path: tabular/thyroid_ann/ann-test.data
    sha256: c649ea19416e78c7996cfaaa2a9e281cb597d4b075aaa68c494fc3e4ee3aa30b
    sources:
      - url: https://archive.ics.uci.edu/static/public/102/thyroid+disease.zip
        member: ann-test.data
      - url: https://archive.ics.uci.edu/ml/machine-learning-databases/thyroid-disease/ann-test.data
      - url: https://raw.githubusercontent.com/CameronDiao/GLVQ-For-Classification-In-Randomized-NN-And-HDC/dec0fe3169b95a7dc8e224cf1aabcb6be914fc96/data/thyroid/ann-test.data
