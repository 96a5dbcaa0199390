# 80% of the training and validation labels move to another class, drawn evenly.
noise: 0.8
