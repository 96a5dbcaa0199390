# Any data set that the UCI repository offers as a table. The options are those of table.yaml.
name: null
title: A UCI data set
provider: simloss.data.uci
inputs: [table]
credit: UCI Machine Learning Repository; see the data set's page for its authors and licence.
id: ???       # the number in its page's address
target: null  # needed where UCI names several targets, or none
group: null
time: null
split: null
task: null
positive: null
drop: []
keep: []
categorical: []
missing: []
drop_small_classes: false
match_case: false
day_first: null
files:
  api: https://archive.ics.uci.edu/api/dataset
