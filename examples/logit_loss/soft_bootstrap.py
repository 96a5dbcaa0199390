from torch import nn


class SoftBootstrap(nn.Module):
    def __init__(self, trust=0.9):
        super().__init__()
        self.trust = trust  # in the labels; the rest goes to the network's own belief

    def forward(self, logits, labels):
        entropy = -(logits.softmax(1) * logits.log_softmax(1)).sum(1).mean()
        return self.trust * nn.functional.cross_entropy(logits, labels) + (1 - self.trust) * entropy
