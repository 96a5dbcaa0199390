name: steel
title: Steel Plates Faults
provider: simloss.data.tabular
inputs: [table]
credit: M. Buscema, S. Terzi, W. Tastle (Semeion). UCI Machine Learning Repository, CC BY 4.0.
paper: {psed_row: 9, name: Steel Plates Faults}
recipe:
  separator: whitespace
  columns: [X_Minimum, X_Maximum, Y_Minimum, Y_Maximum, Pixels_Areas, X_Perimeter, Y_Perimeter,
    Sum_of_Luminosity, Minimum_of_Luminosity, Maximum_of_Luminosity, Length_of_Conveyer,
    TypeOfSteel_A300, TypeOfSteel_A400, Steel_Plate_Thickness, Edges_Index, Empty_Index,
    Square_Index, Outside_X_Index, Edges_X_Index, Edges_Y_Index, Outside_Global_Index, LogOfAreas,
    Log_X_Index, Log_Y_Index, Orientation_Index, Luminosity_Index, SigmoidOfAreas, fault]
  one_hot: 7
  classes: [Pastry: [0], Z_Scratch: [1], K_Scatch: [2], Stains: [3], Dirtiness: [4], Bumps: [5],
    Other_Faults: [6]]
expect: {rows: 1941, features: 27, classes: [158, 190, 391, 72, 55, 402, 673]}
files:
  - path: tabular/steel_plates_faults/Faults.NNA
    sha256: 08994f5b0185a8e6cc22afe9910fd36834990fb1ca30852ed79012a832fbff55
    sources:
      - url: https://archive.ics.uci.edu/static/public/198/steel+plates+faults.zip
        member: Faults.NNA
      - url: https://archive.ics.uci.edu/ml/machine-learning-databases/00198/Faults.NNA
      - url: https://raw.githubusercontent.com/CameronDiao/GLVQ-For-Classification-In-Randomized-NN-And-HDC/dec0fe3169b95a7dc8e224cf1aabcb6be914fc96/data/steel-plates/Faults.NNA
