import pytest
import torch
from torch import nn

from simloss.testing import check_loss


class Focal(nn.Module):
    def __init__(self, gamma):
        super().__init__()
        self.gamma = gamma

    def forward(self, logits, labels):
        errors = nn.functional.cross_entropy(logits, labels, reduction="none")
        return ((1 - torch.exp(-errors)) ** self.gamma * errors).mean()


@pytest.mark.parametrize(
    ("loss", "task"),
    [
        (Focal(2.0), "classification"),
        (nn.CrossEntropyLoss(weight=torch.tensor([1.0, 2.0, 4.0])), "classification"),
        (nn.MultiMarginLoss(), "classification"),
        (nn.HuberLoss(), "regression"),
    ],
)
def test_a_loss_on_logits_passes_once_its_kind_is_given(loss, task):
    with pytest.raises(AssertionError, match="kind: logits"):
        check_loss(loss, task=task)
    check_loss(loss, kind="logits", task=task)


def test_a_gradient_that_is_lost_on_confident_logits_is_caught():
    with pytest.raises(AssertionError, match="confident and right: the gradient is not finite"):
        check_loss(Focal(0.5), kind="logits")


def test_a_constant_on_logits_is_caught():
    loss = nn.Module()
    loss.forward = lambda logits, labels: logits.detach().mean()
    with pytest.raises(AssertionError, match="no gradient reaches"):
        check_loss(loss, kind="logits")


@pytest.mark.parametrize("wrong", [{"kind": "logit"}, {"task": "regresion"}])
def test_a_misspelt_setting_is_refused(wrong):
    with pytest.raises(ValueError, match="must be"):
        check_loss(Focal(2.0), **wrong)


def test_a_loss_on_log_probabilities_is_refused_as_in_training():
    with pytest.raises(AssertionError, match="takes: log_probabilities"):
        check_loss(nn.NLLLoss(), kind="logits")
    check_loss(nn.NLLLoss(), kind="logits", takes="log_probabilities")
