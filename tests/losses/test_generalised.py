import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from torch.nn.functional import cross_entropy, mse_loss

from simloss.losses import Batch, GeneralisedLoss, generalised_loss

MATRICES = {
    "gaussian": lambda d: np.exp(-d),
    "inverse_quadratic": lambda d: 1 / (1 + d),
    "inverse_distance": lambda d: 1 / (1 + np.sqrt(d)),
}
GENERATOR = np.random.default_rng(0)
FEATURES, LOGITS = (torch.tensor(GENERATOR.normal(size=(8, 3))) for _ in range(2))
LABELS = torch.tensor([0, 0, 0, 0, 0, 1, 1, 2])


def value(loss, outputs, targets, gamma=0.4):
    return loss(Batch(outputs, lambda z: z, targets, FEATURES, gamma))


def matrix(similarity):
    return torch.tensor(MATRICES[similarity](0.4 * cdist(FEATURES, FEATURES, "sqeuclidean")))


@pytest.mark.parametrize("similarity", MATRICES)
def test_equations_56_and_57_as_printed(similarity):
    S, roots = matrix(similarity), cross_entropy(LOGITS, LABELS, reduction="none").sqrt()
    own = [roots * (label == LABELS) for label in range(3)]
    by_class = sum(v @ S @ v / size for v, size in zip(own, (5, 2, 1), strict=True))
    errors = (LOGITS[:, 0] - LABELS).abs()
    for found, expected in [
        (value(GeneralisedLoss(similarity), LOGITS, LABELS), roots @ S @ roots / 8),
        (generalised_loss(roots**2, S), roots @ S @ roots / 8),
        (value(GeneralisedLoss(similarity, by_class=True), LOGITS, LABELS), by_class),
        (
            value(GeneralisedLoss(similarity), LOGITS[:, :1], LABELS.double()),
            errors @ S @ errors / 8,
        ),
    ]:
        assert float(found) == pytest.approx(float(expected), rel=1e-5)


@pytest.mark.parametrize("loss", [GeneralisedLoss("identity"), GeneralisedLoss("gaussian")])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_at_the_identity_it_is_the_standard_loss(loss, task):
    classifies = task == "classification"
    outputs = (LOGITS if classifies else LOGITS[:, :1]).clone().requires_grad_()
    targets = LABELS if classifies else LABELS.double()
    standard = cross_entropy(outputs, targets) if classifies else mse_loss(outputs[:, 0], targets)
    general = value(loss, outputs, targets, gamma=1e9)
    torch.testing.assert_close(general, standard)
    torch.testing.assert_close(*(torch.autograd.grad(v, outputs) for v in (general, standard)))


def test_it_is_finite_at_zero_loss():
    losses = torch.zeros(4, requires_grad=True)
    total = generalised_loss(losses, torch.ones(4, 4))
    total.backward()
    assert total.item() == pytest.approx(0, abs=1e-9)
    torch.testing.assert_close(losses.grad, torch.ones(4))


def test_any_s_has_the_right_gradient_and_gets_none():
    losses = torch.tensor(GENERATOR.random((2, 5)), requires_grad=True)
    S = torch.tensor(GENERATOR.random((2, 5, 5)), requires_grad=True)
    assert torch.autograd.gradcheck(lambda c: generalised_loss(c, S), losses)
    generalised_loss(losses, S).sum().backward()
    assert S.grad is None


def test_a_relative_gamma_and_f_of_s():
    squared = cdist(FEATURES, FEATURES, "sqeuclidean")
    loss = GeneralisedLoss("gaussian", relative=True)
    assert loss.knob_scale(FEATURES) == pytest.approx(1 / np.median(squared[squared > 0]))
    assert loss.measures(FEATURES, 0.4)["f_s"] == pytest.approx(float(matrix("gaussian").sum()) / 8)
