from torch import nn


class CentreLoss(nn.Module):
    """The mean squared distance from each embedding to its class's mean in the batch."""

    def __init__(self, scale=1.0):
        super().__init__()
        self.scale = scale

    def forward(self, embeddings, labels):
        same = (labels[:, None] == labels).to(embeddings.dtype)
        centres = same @ embeddings / same.sum(1, keepdim=True)
        return self.scale * (embeddings - centres).square().mean()
