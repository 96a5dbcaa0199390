name: qsar
title: QSAR Biodegradation
provider: simloss.data.tabular
inputs: [table]
credit: K. Mansouri, T. Ringsted, D. Ballabio, R. Todeschini, V. Consonni. UCI Machine Learning
  Repository, CC BY 4.0.
paper: {psed_row: 6, name: QSAR Biodegradation}
recipe:
  separator: ";"
  classes: [NRB: [NRB], RB: [RB]]
expect: {rows: 1055, features: 41, classes: [699, 356]}
files:
  - path: tabular/qsar_biodegradation/biodeg.csv
    sha256: c66ac1a23aba11fb166fd5054fea14ac97b8e4f7e4940ae679dc863d1cc4b3c9
    sources:
      - url: https://archive.ics.uci.edu/static/public/254/qsar+biodegradation.zip
        member: biodeg.csv
      - url: https://archive.ics.uci.edu/ml/machine-learning-databases/00254/biodeg.csv
      - url: https://raw.githubusercontent.com/Cassette86/Python_for_data_analysis_Final_project_QSAR_biodegradation/e4763a9d81645901084591856230610f39f7054f/biodeg.csv
