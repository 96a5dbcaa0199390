name: ringnorm
title: Ringnorm
provider: simloss.data.tabular
inputs: [table]
credit: L. Breiman (1996), DELVE project, University of Toronto; synthetic. No licence found.
paper: {psed_row: 17, name: Ringnorm}
recipe:
  separator: whitespace
  classes: ["0": [0], "1": [1]]
expect: {rows: 7400, features: 20, classes: [3664, 3736]}
files:
  - path: tabular/ringnorm/Dataset.data
    sha256: 712971dfbf8e2e25317003f441573656ca4d95aef14d4b829180c5ba9863158c
    sources:
      - url: ftp://ftp.cs.toronto.edu/pub/neuron/delve/data/tarfiles/ringnorm.tar.gz
        member: Dataset.data.gz
      - url: https://raw.githubusercontent.com/CameronDiao/GLVQ-For-Classification-In-Randomized-NN-And-HDC/dec0fe3169b95a7dc8e224cf1aabcb6be914fc96/data/ringnorm/Dataset.data
stand_in:
  generator: ringnorm
  note: A new sample from Breiman's definition, with the original's class counts.
