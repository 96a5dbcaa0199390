from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from simloss.protocols.schemes import make_splits
from simloss.training.setup import SplitSetup


class Recording(nn.Module):
    def __init__(self, embedding_size, class_counts, cosine_scale=None):
        super().__init__()
        self.centres = nn.Parameter(torch.randn(embedding_size))
        self.class_counts, self.cosine_scale = class_counts, cosine_scale


@pytest.fixture
def setup(make_spec, make_table):
    spec, dataset = make_spec("model.width=6 protocol.splits=1"), make_table()
    loss = replace(spec.loss, target=f"{__name__}.Recording", kind="logits")
    loss = replace(loss, search=["cosine_scale"])
    spec = replace(spec, loss=loss, grid={"cosine_scale": [2.0, 8.0]})
    (split,) = make_splits(spec.protocol, dataset, spec.seed)
    flipped = replace(split, targets=np.minimum(dataset.targets, 1))
    return SplitSetup(spec, dataset, flipped, torch.device("cpu"))


def test_candidates_start_alike_and_repeats_do_not(setup):
    first, second = (setup.objective(0, candidate).loss for candidate in setup.spec.candidates)
    assert (first.cosine_scale, second.cosine_scale) == (2, 8)
    assert torch.equal(first.centres, second.centres)
    assert not torch.equal(first.centres, setup.objective(1).loss.centres)


def test_class_counts_are_those_that_training_sees(setup):
    zeros = int((setup.dataset.targets[setup.split.train] == 0).sum())
    assert setup.objective(0).loss.class_counts.tolist() == [
        zeros,
        len(setup.split.train) - zeros,
        0,
    ]


def test_a_cosine_head_has_the_linear_heads_weights(setup):
    network, _ = setup.initial(0, {"cosine_scale": 8.0})
    embeddings, weight = torch.rand(4, 6), setup.network(0).head.weight
    cosines = torch.cosine_similarity(embeddings[:, None], weight, dim=-1)
    torch.testing.assert_close(network.head(embeddings), 8 * cosines)
