# The GL author's own file, with its row order and values untouched.
name: sonar
title: Sonar
provider: simloss.data.tabular
inputs: [table]
credit: T. Sejnowski, R. P. Gorman. UCI Machine Learning Repository, CC BY 4.0. Rows chosen and
  shuffled by F. Portera.
recipe:
  classes: [mine: [-1], rock: [1]]
expect: {rows: 205, features: 60, classes: [108, 97]}
files:
  - path: tabular/gl_author/sonar.txt.shuf
    sha256: b77b2be35c83d18d565b5d8d54b11f4ce97e081ba42798112a1ae67e1cca767b
    sources:
      - url: https://raw.githubusercontent.com/fportera/GWL/b77421fdb6a3cb5e2c8b0987cdcd9c893d1c8cc9/sonar.txt.shuf
stand_in:
  file:
    path: tabular/sonar/sonar.all-data
    sha256: e90434cdbf00fcf93ffa911fe447ae25606979658e60f1d32e155c3b5240234d
    sources:
      - url: https://archive.ics.uci.edu/static/public/151/connectionist+bench+sonar+mines+vs+rocks.zip
        member: sonar.all-data
      - url: https://archive.ics.uci.edu/ml/machine-learning-databases/undocumented/connectionist-bench/sonar/sonar.all-data
      - url: https://raw.githubusercontent.com/CameronDiao/GLVQ-For-Classification-In-Randomized-NN-And-HDC/dec0fe3169b95a7dc8e224cf1aabcb6be914fc96/data/conn-bench-sonar-mines-rocks/sonar.all-data
  note: UCI's file, shuffled and cut to 205 rows by us, so the folds are not the author's.
  recipe:
    classes: [mine: [M], rock: [R]]
    shuffle: 0
    cut: 205
  expect: {rows: 205, features: 60}
