# 30% of the training and validation labels move to the next class.
noise: 0.3
pairs: true
