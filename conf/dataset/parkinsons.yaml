# The target is inferred from the GL paper's scores. The file is sorted by patient, so it is
# shuffled for the sake of contiguous folds; a patient's recordings fall on both sides of a split.
name: parkinsons
title: Parkinsons Telemonitoring
provider: simloss.data.tabular
inputs: [table]
credit: A. Tsanas, M. Little. UCI Machine Learning Repository, CC BY 4.0.
recipe:
  header: true
  target: total_UPDRS
  drop: ["subject#", motor_UPDRS]
  shuffle: 0
expect: {rows: 5875, features: 19}
files:
  - path: tabular/parkinsons_telemonitoring/parkinsons_updrs.data
    sha256: f2c7d5025dec4e92e7feae367a5f7ccf58789a10ac6b54bdf15976c599f9dd39
    sources:
      - url: https://archive.ics.uci.edu/static/public/189/parkinsons+telemonitoring.zip
        member: parkinsons_updrs.data
      - url: https://archive.ics.uci.edu/ml/machine-learning-databases/parkinsons/telemonitoring/parkinsons_updrs.data
      - url: https://raw.githubusercontent.com/behnazrzf/Parkinson-s_Telemonitoring/f603774b38bfc967f20b4752bec4b6f872917d98/data/parkinsons_updrs.data
