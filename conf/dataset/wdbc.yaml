# In file order. The positive class is inferred from the GL paper's scores.
name: wdbc
title: WDBC
provider: simloss.data.tabular
inputs: [table]
credit: W. Wolberg, O. Mangasarian, W. N. Street. UCI Machine Learning Repository, CC BY 4.0.
recipe:
  columns: [id, diagnosis, radius_mean, texture_mean, perimeter_mean, area_mean, smoothness_mean,
    compactness_mean, concavity_mean, concave_points_mean, symmetry_mean, fractal_dimension_mean,
    radius_se, texture_se, perimeter_se, area_se, smoothness_se, compactness_se, concavity_se,
    concave_points_se, symmetry_se, fractal_dimension_se, radius_worst, texture_worst,
    perimeter_worst, area_worst, smoothness_worst, compactness_worst, concavity_worst,
    concave_points_worst, symmetry_worst, fractal_dimension_worst]
  target: diagnosis
  drop: [id]
  classes: [benign: [B], malignant: [M]]
expect: {rows: 569, features: 30, classes: [357, 212]}
files:
  - path: tabular/wdbc/wdbc.data
    sha256: d606af411f3e5be8a317a5a8b652b425aaf0ff38ca683d5327ffff94c3695f4a
    sources:
      - url: https://archive.ics.uci.edu/static/public/17/breast+cancer+wisconsin+diagnostic.zip
        member: wdbc.data
      - url: https://archive.ics.uci.edu/ml/machine-learning-databases/breast-cancer-wisconsin/wdbc.data
      - url: https://raw.githubusercontent.com/CameronDiao/GLVQ-For-Classification-In-Randomized-NN-And-HDC/dec0fe3169b95a7dc8e224cf1aabcb6be914fc96/data/breast-cancer-wisc-diag/wdbc.data
stand_in:
  packaged: sklearn/datasets/data/breast_cancer.csv
  note: scikit-learn's copy, with the original's rows, values and order.
  recipe:
    skip_rows: 1
    columns: [radius_mean, texture_mean, perimeter_mean, area_mean, smoothness_mean,
      compactness_mean, concavity_mean, concave_points_mean, symmetry_mean, fractal_dimension_mean,
      radius_se, texture_se, perimeter_se, area_se, smoothness_se, compactness_se, concavity_se,
      concave_points_se, symmetry_se, fractal_dimension_se, radius_worst, texture_worst,
      perimeter_worst, area_worst, smoothness_worst, compactness_worst, concavity_worst,
      concave_points_worst, symmetry_worst, fractal_dimension_worst, diagnosis]
    drop: []
    classes: [benign: [1], malignant: [0]]
