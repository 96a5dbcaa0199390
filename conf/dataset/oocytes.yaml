# The file is distributed with its features already standardised over all rows.
name: oocytes
title: Oocytes (Merluccius nucleus 4d)
provider: simloss.data.tabular
inputs: [table]
credit: E. González-Rufino, P. Carrión, E. Cernadas, M. Fernández-Delgado, R. Domínguez-Petit
  (2013); collection of Fernández-Delgado et al. (JMLR 2014). No licence found.
paper: {psed_row: 5, name: Oocytes-Merluccius-Nucleus-4d}
recipe:
  separator: "\t"
  header: true
  drop: [column_1]
  classes: [cn: [0], sn: [1]]
expect: {rows: 1022, features: 41, classes: [337, 685]}
files:
  - path: tabular/oocytes_merluccius_nucleus_4d/oocytes_merluccius_nucleus_4d_R.dat
    sha256: d69d1cf16977a02cf49acf1f16721a3a2848b32ab5d669e2a44402f65990d778
    sources:
      - url: https://raw.githubusercontent.com/CameronDiao/GLVQ-For-Classification-In-Randomized-NN-And-HDC/dec0fe3169b95a7dc8e224cf1aabcb6be914fc96/data/oocytes_merluccius_nucleus_4d/oocytes_merluccius_nucleus_4d_R.dat
      - url: http://persoal.citius.usc.es/manuel.fernandez.delgado/papers/jmlr/data.tar.gz  # 195 MB
        member: oocytes_merluccius_nucleus_4d_R.dat
