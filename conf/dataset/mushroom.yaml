# veil_type is constant. In stalk_root, "?" is a category of its own.
name: mushroom
title: Mushroom
provider: simloss.data.tabular
inputs: [table]
credit: Audubon Society Field Guide (1981); donor J. Schlimmer. UCI Machine Learning Repository, CC
  BY 4.0.
paper: {psed_row: 18, name: Mushroom}
recipe:
  columns: [edibility, cap_shape, cap_surface, cap_color, bruises, odor, gill_attachment,
    gill_spacing, gill_size, gill_color, stalk_shape, stalk_root, stalk_surface_above_ring,
    stalk_surface_below_ring, stalk_color_above_ring, stalk_color_below_ring, veil_type, veil_color,
    ring_number, ring_type, spore_print_color, population, habitat]
  target: edibility
  drop: [veil_type]
  categories: [cap_shape, cap_surface, cap_color, bruises, odor, gill_attachment, gill_spacing,
    gill_size, gill_color, stalk_shape, stalk_root, stalk_surface_above_ring,
    stalk_surface_below_ring, stalk_color_above_ring, stalk_color_below_ring, veil_color,
    ring_number, ring_type, spore_print_color, population, habitat]
  classes: [edible: [e], poisonous: [p]]
expect: {rows: 8124, features: 21, classes: [4208, 3916]}
files:
  - path: tabular/mushroom/agaricus-lepiota.data
    sha256: e65d082030501a3ebcbcd7c9f7c71aa9d28fdfff463bf4cf4716a3fe13ac360e
    sources:
      - url: https://archive.ics.uci.edu/static/public/73/mushroom.zip
        member: agaricus-lepiota.data
      - url: https://archive.ics.uci.edu/ml/machine-learning-databases/mushroom/agaricus-lepiota.data
      - url: https://raw.githubusercontent.com/dimonenka/DEDPUL/04c028101a509b2efe3d55de457b5df92439bb59/UCI/mushroom/agaricus-lepiota.data.txt
