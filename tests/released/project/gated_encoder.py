from torch import nn


class GatedEncoder(nn.Sequential):
    def __init__(self, in_features, width):
        super().__init__(nn.Linear(in_features, 2 * width), nn.GLU())
