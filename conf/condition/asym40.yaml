# 40% of each class in the data set's class map, or in condition.map, move to the class it names.
noise: 0.4
asymmetric: true
