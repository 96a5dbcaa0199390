name: toy
title: Toy
provider: simloss.data.tabular
inputs: [table]
credit: Made for this test.
recipe:
  header: true
  target: outcome
  drop: [id]
  categories: [colour]
  classes: [well: [0], ill: [1, 2]]
expect: {rows: 60, features: 2, classes: [20, 40]}
files:
  - path: tabular/toy/toy.csv
    sha256: 7b1261804a7c3de3aa588d2346b88261f933a5e4041fc60ca4a0a96b8787f2df
    sources:
      - {url: "https://example.org/toy.zip", member: toy.csv}
