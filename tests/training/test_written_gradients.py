import itertools

import numpy as np
import pytest
import torch
from torch import nn

from simloss import losses
from simloss.losses import Batch, Coupled, psed_loss
from simloss.losses.kernels import KERNELS, SimilarityLoss
from simloss.protocols.schemes import make_splits
from simloss.training.setup import SplitSetup
from simloss.training.stacked.evaluation import choose_evaluation
from simloss.training.stacked.vectors import multiply, transpose
from simloss.training.stacked.written import agrees, written_gradient

OBJECTIVES = [kind() for kind in vars(losses).values() if "written_gradient" in dir(kind)] + [
    Coupled(kind(kernel, gamma=0.3), coupling)
    for kind in SimilarityLoss.__subclasses__()
    if "gram_gradient" in vars(kind)
    for kernel, coupling in itertools.product(KERNELS, ("joint", "detached"))
]


def batch_of(rows, classifies):
    torch.manual_seed(rows)
    embeddings = torch.randn(rows, 7).relu()
    embeddings[rows // 2 + 1 :: 5] = 0  # as ReLU can give
    targets = torch.randint(3, (rows,)) if classifies else torch.randn(rows)
    return Batch(
        embeddings.requires_grad_(), nn.Linear(7, 3 if classifies else 1), targets, knob=2.5
    )


def test_the_losses_of_the_papers_tables_offer_a_gradient():
    assert len(OBJECTIVES) == 3 + 3 * 3 * 2


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_every_written_gradient_is_autograds(objective):
    classifies = not isinstance(objective, losses.MeanSquaredError)
    for rows in (1, 2, 16, 37):
        assert agrees(
            written_gradient(objective, classifies), objective, batch_of(rows, classifies)
        )


def test_another_losss_gradient_does_not_pass():
    sed, psed = Coupled(losses.SEDLoss()), Coupled(losses.PSEDLoss())
    assert not agrees(written_gradient(sed, True), psed, batch_of(16, True))


def test_a_subclass_inherits_no_gradient():
    class Mine(losses.PSEDLoss):
        pass

    assert written_gradient(Coupled(Mine()), True) is None


def test_a_loss_edited_without_its_gradient_trains_by_autograd(make_spec, make_table, monkeypatch):
    spec, dataset = make_spec("loss=ce_psed"), make_table()
    setup = SplitSetup(
        spec, dataset, make_splits(spec.protocol, dataset, 0)[0], torch.device("cpu")
    )
    assert choose_evaluation(setup, spec.candidates[0], alike=True).written
    monkeypatch.setattr(psed_loss, "psed", lambda K, labels: 1.01 * losses.psed(K, labels))
    assert not choose_evaluation(setup, spec.candidates[0], alike=True).written


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (16, 4), (17, 3), (35, 22), (32, 48)])
def test_products_and_transposes_equal_numpys(rows, columns):
    A, B = np.random.default_rng(0).normal(size=(2, 48, 48)).astype(np.float32)
    out = np.zeros((64, 64), np.float32)
    transpose(A, rows, columns, out, 3)
    np.testing.assert_array_equal(out[:columns, 3 : 3 + rows], A[:rows, :columns].T)
    assert np.count_nonzero(out) == rows * columns
    multiply(A, B, rows, 9, columns, out)
    np.testing.assert_allclose(out[:rows, :columns], A[:rows, :9] @ B[:9, :columns], atol=1e-5)
