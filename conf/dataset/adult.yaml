# The training file alone. "?" is a category of its own.
name: adult
title: Adult
provider: simloss.data.tabular
inputs: [table]
credit: B. Becker, R. Kohavi. UCI Machine Learning Repository, CC BY 4.0.
paper: {psed_row: 20, name: Adult}
recipe:
  columns: [age, workclass, fnlwgt, education, education_num, marital_status, occupation,
    relationship, race, sex, capital_gain, capital_loss, hours_per_week, native_country, income]
  categories: [workclass, education, marital_status, occupation, relationship, race, sex,
    native_country]
  classes: ["<=50K": ["<=50K"], ">50K": [">50K"]]
expect: {rows: 32561, features: 14, classes: [24720, 7841]}
files:
  - path: tabular/adult/adult.data
    sha256: 5b00264637dbfec36bdeaab5676b0b309ff9eb788d63554ca0a249491c86603d
    sources:
      - url: https://archive.ics.uci.edu/static/public/2/adult.zip
        member: adult.data
      - url: https://archive.ics.uci.edu/ml/machine-learning-databases/adult/adult.data
      - url: https://raw.githubusercontent.com/jbrownlee/Datasets/d20fcb6402ae34e653d4513b00f39257bb37ed7f/adult-train.csv
