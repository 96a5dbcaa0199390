# A row is eight pen positions. How the paper made images of them for Table 12 is not stated: the
# image view joins them with a line.
name: pendigits
title: Pendigits
provider: simloss.data.images
inputs: [table, image]
credit: E. Alpaydin and F. Alimoglu. UCI Machine Learning Repository, CC BY 4.0.
paper: {psed_row: 23, name: Pendigits}
layout: pen_strokes
channels: 1
recipe:
  classes: ["0": [0], "1": [1], "2": [2], "3": [3], "4": [4],
            "5": [5], "6": [6], "7": [7], "8": [8], "9": [9]]
expect: {rows: 7494, features: 16, classes: [780, 779, 780, 719, 780, 720, 720, 778, 719, 719]}
files:
  - path: tabular/pendigits/pendigits.tra
    sha256: e2b9eb9f0d0467e2b64a4816a3420edf2b8043447576f4b84337aba44a9f97d3
    sources:
      - url: https://archive.ics.uci.edu/static/public/81/pen+based+recognition+of+handwritten+digits.zip
        member: pendigits.tra
      - url: https://archive.ics.uci.edu/ml/machine-learning-databases/pendigits/pendigits.tra
      - url: https://raw.githubusercontent.com/dmallon/net/aa7addb57ea2c164ec1bcd1c166cb769773c76b2/data/pendigits.tra
