name: blood
title: Blood Transfusion
provider: simloss.data.tabular
inputs: [table]
credit: I-C. Yeh. UCI Machine Learning Repository, CC BY 4.0.
paper: {psed_row: 2, name: Blood Transfusion Service Center}
recipe:
  header: true
  columns: [recency, frequency, monetary, time, donated]
  classes: [did not donate: [0], donated: [1]]
expect: {rows: 748, features: 4, classes: [570, 178]}
files:
  - path: tabular/blood_transfusion/transfusion.data
    sha256: 96c8e1091b9c037bcaf25a19b24b49d07771cd88689ffd273e056e9e8845ffe7
    sources:
      - url: https://archive.ics.uci.edu/static/public/176/blood+transfusion+service+center.zip
        member: transfusion.data
      - url: https://archive.ics.uci.edu/ml/machine-learning-databases/blood-transfusion/transfusion.data
      - url: https://raw.githubusercontent.com/CameronDiao/GLVQ-For-Classification-In-Randomized-NN-And-HDC/dec0fe3169b95a7dc8e224cf1aabcb6be914fc96/data/blood/transfusion.data
