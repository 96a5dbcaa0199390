# PSED's Table 4 prints 156 features; the images have 16 x 16 pixels.
name: semeion
title: Semeion Handwritten Digit
provider: simloss.data.tabular
inputs: [table]
credit: Tactile Srl; Semeion Research Center. UCI Machine Learning Repository, CC BY 4.0.
paper: {psed_row: 8, name: Semeion Handwritten Digit}
recipe:
  separator: whitespace
  one_hot: 10
  classes: ["0": [0], "1": [1], "2": [2], "3": [3], "4": [4], "5": [5], "6": [6], "7": [7], "8":
    [8], "9": [9]]
expect: {rows: 1593, features: 256, classes: [161, 162, 159, 159, 161, 159, 161, 158, 155, 158]}
files:
  - path: tabular/semeion/semeion.data
    sha256: f43228ae3da5ea6a3c95069d53450b86166770e3b719dcc333182128fe08d4b1
    sources:
      - url: https://archive.ics.uci.edu/static/public/178/semeion+handwritten+digit.zip
        member: semeion.data
      - url: https://archive.ics.uci.edu/ml/machine-learning-databases/semeion/semeion.data
      - url: https://raw.githubusercontent.com/CameronDiao/GLVQ-For-Classification-In-Randomized-NN-And-HDC/dec0fe3169b95a7dc8e224cf1aabcb6be914fc96/data/semeion/semeion.data
