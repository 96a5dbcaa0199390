"""A user's losses and encoder, with every hook that release 0.1.0 offered them."""

from torch import nn

from simloss.losses import Objective


class Spread(nn.Module):
    stackable = True

    def __init__(self, power):
        super().__init__()
        self.power = power

    def forward(self, embeddings, labels):
        return embeddings.abs().pow(self.power).mean((-2, -1))


class Smoothed(Objective):
    def __init__(self, smoothing):
        super().__init__()
        self.smoothing = smoothing

    def forward(self, batch):
        logits = batch.head(batch.embeddings).log_softmax(-1)
        own = logits.gather(-1, batch.targets.unsqueeze(-1)).squeeze(-1)
        return -((1 - self.smoothing) * own + self.smoothing * logits.mean(-1)).mean(-1)


class Flat(nn.Sequential):
    def __init__(self, input_shape, width):
        channels, height, breadth = input_shape
        super().__init__(nn.Flatten(), nn.Linear(channels * height * breadth, width))
