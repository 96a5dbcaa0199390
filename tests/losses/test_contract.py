import pytest
import torch
from torch import nn

from simloss.locations import CONF
from simloss.losses import Batch, Coupled, InformLoss, PSEDLoss, SEDLoss
from simloss.testing import check_loss
from simloss.training.building import build_objective

BUILT_IN = sorted({file.stem for file in (CONF / "loss").glob("*.yaml")} - {"standard"})
VARIANTS = ["ce_psed loss.kernel=rbf", "gl_i loss.by_class=true", "gl_m loss.by_class=true"]


@pytest.mark.parametrize("overrides", BUILT_IN + VARIANTS)
def test_every_objective(make_spec, overrides):
    spec = make_spec(f"loss={overrides}")
    facts = {"num_classes": 3, "embedding_size": 5, "class_counts": torch.tensor([20.0, 8, 2])}
    facts |= {"num_samples": 12, "epochs": 5}
    for task in ["classification"] if "by_class" in overrides else spec.loss.tasks:
        check_loss(build_objective(spec.loss, spec.candidates[1], **facts), task=task)


@pytest.mark.parametrize("kernel", ["cosine", "linear", "rbf"])
@pytest.mark.parametrize("loss", [SEDLoss, PSEDLoss, InformLoss])
def test_every_similarity_loss(loss, kernel):
    check_loss(loss(kernel))


def test_a_third_partys_loss():
    check_loss(pytest.importorskip("pytorch_metric_learning.losses").SupConLoss())


@pytest.mark.parametrize(
    ("forward", "broken_rule"),
    [
        (lambda z, y: z.var(0).mean(), "a batch of one row"),
        (lambda z, y: (z @ z.T)[y[:, None] != y].mean(), "a batch of one class"),
        (lambda z, y: (z / z.norm(dim=1, keepdim=True)).mean(), "all-zero embeddings"),
        (lambda z, y: (z * z.detach()).mean(), "finite differences"),
        (lambda z, y: z.detach().mean(), "no gradient reaches"),
        (lambda z, y: z[0].sum(), "order of the rows"),
        (lambda z, y: z.sum(0), "returned the shape"),
        (lambda z, y: z.float().mean(), "float32 agrees"),
    ],
)
def test_the_contract_catches(forward, broken_rule):
    loss = nn.Module()
    loss.forward = forward
    with pytest.raises(AssertionError, match=broken_rule):
        check_loss(loss, kind="similarity")


def test_detached_coupling_keeps_cross_entropy_from_the_encoder():
    embeddings, labels = torch.rand(6, 3, requires_grad=True), torch.arange(6) % 2
    (alone,) = torch.autograd.grad(PSEDLoss()(embeddings, labels), embeddings)
    for coupling in ("detached", "joint"):
        total = Coupled(PSEDLoss(), coupling)(Batch(embeddings, nn.Linear(3, 2), labels))
        (gradient,) = torch.autograd.grad(total, embeddings)
        assert torch.allclose(gradient, alone) == (coupling == "detached")
