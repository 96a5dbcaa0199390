# Your own table; docs/your-data.md lists the formats. What is null is worked out from the file.
name: null
title: Your table
provider: simloss.data.table
inputs: [table]
credit: Supplied by the user.
path: ???
target: ???                # the column to predict
noisy_target: null         # a column of labels for training and validation; tests keep the target
text: null                 # a column of texts, which the extractor turns into features
extractor: null            # a sentence-transformers model or its folder; all-MiniLM-L6-v2 by default
group: null                # a column, such as a patient's ID, whose rows stay in one part
time: null                 # a column of dates or numbers: train on the past, test on the latest
split: null                # a column that says train, valid or test
task: null                 # classification or regression
positive: null             # of two classes, the one that F1 scores
drop: []                   # columns to leave out
keep: []                   # columns to use even though they would be refused as a leak
categorical: []            # columns to read as categories, even if they hold numbers
missing: []                # further spellings of a gap, such as -999
drop_small_classes: false  # leave out classes of fewer than five rows
match_case: false          # tell the labels "a" and "A" apart
separator: null            # comma, semicolon, tab, pipe, whitespace or one character
decimal: null              # point or comma
encoding: null
sheet: null
header_row: null           # counted from 1; 0 for a file without a header
day_first: null            # whether 01/02/2024 is in February
