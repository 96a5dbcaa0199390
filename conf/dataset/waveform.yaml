# PSED names SkillCraft1, which has 3,395 rows; we infer Waveform from the counts and the scores.
name: waveform
title: Waveform (classes 1 and 2)
provider: simloss.data.tabular
inputs: [table]
credit: L. Breiman, J. Friedman, R. Olshen, C. Stone; synthetic. UCI Machine Learning Repository, CC
  BY 4.0.
paper: {psed_row: 12, name: SkillCraft1 Master Table}
recipe:
  classes: ["1": [1], "2": [2]]
expect: {rows: 3343, features: 21, classes: [1647, 1696]}
files:
  - path: tabular/waveform/waveform.data
    sha256: da332f3121943f586826f5d1b2cdd354548c59f71ddbf28c4d0c2eb623d7bfc3
    sources:
      - url: https://archive.ics.uci.edu/static/public/107/waveform+database+generator+version+1.zip
        member: waveform.data.Z
      - url: https://archive.ics.uci.edu/ml/machine-learning-databases/waveform/waveform.data.Z
      - url: https://raw.githubusercontent.com/diegoscr/Desafio2id3450/52fb3b9663b16f16e16d760fe0685bbb75b19456/waveform.txt
stand_in:
  generator: waveform
  note: A new sample from Breiman's definition, with the original's class counts.
