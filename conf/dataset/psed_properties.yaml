# No data: the losses evaluated on constructed matrices, for `experiment=psed_properties`.
name: psed_properties
title: Constructed similarity matrices
provider: simloss.papers.psed.properties
inputs: [table]
credit: Constructed by simloss.
arrays: simloss.papers.psed.properties.arrays
