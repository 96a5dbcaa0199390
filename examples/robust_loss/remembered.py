import torch
from torch.nn.functional import cross_entropy


class RememberedBelief(torch.nn.Module):
    def __init__(self, num_samples, num_classes, trust=0.5):
        super().__init__()
        self.trust = trust  # in the label; the rest goes to the row's earlier predictions
        self.register_buffer("belief", torch.zeros(num_samples, num_classes))

    def forward(self, logits, labels, index):
        self.belief[index] = 0.7 * self.belief[index] + 0.3 * logits.detach().softmax(1)
        remembered = cross_entropy(logits, self.belief[index])
        return self.trust * cross_entropy(logits, labels) + (1 - self.trust) * remembered
