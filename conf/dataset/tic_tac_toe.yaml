# PSED has 957 of the 958 boards; we infer that the first was read as a header.
name: tic_tac_toe
title: Tic-Tac-Toe Endgame
provider: simloss.data.tabular
inputs: [table]
credit: D. Aha. UCI Machine Learning Repository, CC BY 4.0.
paper: {psed_row: 4, name: Tic-Tac-Toe Endgame}
recipe:
  skip_rows: 1
  columns: [top_left, top_middle, top_right, middle_left, centre, middle_right, bottom_left,
    bottom_middle, bottom_right, outcome]
  categories: [top_left, top_middle, top_right, middle_left, centre, middle_right, bottom_left,
    bottom_middle, bottom_right]
  classes: [negative: [negative], positive: [positive]]
expect: {rows: 957, features: 9, classes: [332, 625]}
files:
  - path: tabular/tic_tac_toe/tic-tac-toe.data
    sha256: a996a756484d0cf8cbad1680d823aadbfcff8ae2d78c450e6999362d580301c5
    sources:
      - url: https://archive.ics.uci.edu/static/public/101/tic+tac+toe+endgame.zip
        member: tic-tac-toe.data
      - url: https://archive.ics.uci.edu/ml/machine-learning-databases/tic-tac-toe/tic-tac-toe.data
      - url: https://raw.githubusercontent.com/CameronDiao/GLVQ-For-Classification-In-Randomized-NN-And-HDC/dec0fe3169b95a7dc8e224cf1aabcb6be914fc96/data/tic-tac-toe/tic-tac-toe.data
        repair: spaces_to_commas
stand_in:
  generator: tic_tac_toe
