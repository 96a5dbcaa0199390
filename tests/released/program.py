"""A user's program against commit 60547e1: each Python name that its manual shows."""

import numpy as np
import pandas as pd
import torch
from pytorch_metric_learning.losses import SupConLoss
from sklearn.datasets import load_iris, load_wine
from sklearn.model_selection import GridSearchCV, ParameterGrid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import simloss
from simloss.data.recipe import Recipe
from simloss.data.table import encode, from_frame
from simloss.errors import ConfigError, DataError
from simloss.losses import (
    InformLoss,
    Objective,
    PSEDLoss,
    SEDLoss,
    generalised_loss,
    informativeness,
    psed,
    sed,
)
from simloss.models.gin import GraphBatch
from simloss.stats.estimates import estimate
from simloss.stats.pairwise import wilcoxon_holm
from simloss.stats.ranks import rank_methods
from simloss.stats.verdicts import verdicts
from simloss.store.store import Store
from simloss.svm import GLSVC, GLSVR, EasyMKL, Logistic
from simloss.testing import check_loss

CLASSES = """LabelSmoothingLoss FocalLoss Poly1Loss SquareLoss SquentropyLoss AbsoluteErrorLoss
    GeneralisedCrossEntropyLoss SymmetricCrossEntropyLoss ActivePassiveLoss HingeLoss LogitNormLoss
    ConfidencePenaltyLoss ClassBalancedLoss LogitAdjustedLoss LDAMLoss ArcFaceLoss SupConLoss
    CenterLoss TripletLoss"""


class ShortEmbeddings(Objective):
    def forward(self, batch):
        logits = batch.head(batch.embeddings)
        log_p = logits.log_softmax(-1).gather(-1, batch.targets[..., None])[..., 0]
        penalty = (1 - log_p.exp()) * batch.embeddings.square().mean(-1)
        return -log_p.mean(-1) + batch.knob * penalty.mean(-1)


def losses():
    labels = torch.tensor([0, 0, 1, 1])
    assert abs(psed(torch.eye(4), labels)) < 1e-6 and sed(torch.eye(4), labels) == 4
    assert abs(informativeness(torch.ones(4, 4))) < 1e-6
    for module in (PSEDLoss(kernel="cosine"), SEDLoss(kernel="rbf", gamma=2.0), InformLoss()):
        module(torch.randn(4, 8, requires_grad=True), labels).backward()
    each = torch.tensor([0.0, 0.5, 2.0])
    assert torch.isclose(generalised_loss(each, torch.eye(3)), each.mean())
    assert issubclass(Objective, torch.nn.Module) and isinstance(GraphBatch, type)
    check_loss(SupConLoss(), embedding_size=6, classes=3)
    check_loss(torch.nn.MultiMarginLoss(), kind="logits")
    check_loss(torch.nn.HuberLoss(), kind="logits", task="regression")
    check_loss(ShortEmbeddings())
    for name in CLASSES.split():
        assert issubclass(getattr(simloss.losses, name), torch.nn.Module)


def svms():
    X, y = load_iris(return_X_y=True)
    model = make_pipeline(StandardScaler(), GLSVC(similarity="gaussian", relative=True))
    search = GridSearchCV(model, {"glsvc__C": [0.1, 1], "glsvc__gamma_s": [10]}, cv=2)
    best = search.fit(X, y).best_estimator_[-1]
    assert best.converged_ and best.f_s_ > 1 and len(best.objective_path_) >= best.n_iter_
    assert best.n_steps_ and best.dual_coef_.shape == (2, len(best.support_))
    assert best.intercept_.shape == (3,)
    grid = list(ParameterGrid({"C": [0.1, 1], "gamma": [0.1], "gamma_s": [1, 10]}))
    for position, fit in GLSVC().fit_grid(X[::2], y[::2], grid):
        assert grid[position] and fit.converged
        assert (fit.machine.predict(X[1::2]) == y[1::2]).mean() > 0.8
    shared = {"kernel": "rbf", "gamma": "scale", "solver": "mm", "tol": None, "max_iter": None}
    assert GLSVC(C=1, gamma_s=1, class_weight="balanced", **shared).fit(X, y).score(X, y) > 0.9
    assert GLSVR(epsilon=0.1, similarity="identity", **shared).fit(X, y).score(X, y) > 0.9
    assert min(each.fit(X, y).score(X, y) for each in (Logistic(), EasyMKL())) > 0.9
    assert issubclass(ConfigError, ValueError) and issubclass(DataError, ValueError)


def comparing():
    X, y = load_wine(return_X_y=True)
    scores = simloss.compare(
        X,
        y,
        ["ce", "ce_psed", SupConLoss()],
        model="mlp3",
        protocol="fair",
        budget="smoke",
        task="classification",
        device="cpu",
        settings={"protocol.splits": 2, "trainer.epochs": 1},
    )
    accuracy = scores.pivot(index="split", columns="loss", values="accuracy")
    assert accuracy.shape == (2, 3) and set(accuracy) == {"ce", "ce_psed", "SupConLoss"}
    margin = {"_target_": torch.nn.MultiMarginLoss, "kind": "logits", "search": {"margin": [1, 2]}}
    scores = simloss.compare(
        X,
        y,
        {"CE": "ce", "Margin": margin, "Own": torch.nn.CrossEntropyLoss},
        kind="logits",
        condition="noise20",
        group=np.arange(len(y)) // 2,
        time=None,
        split=None,
        settings={"protocol.splits": 2, "trainer.epochs": 1},
    )
    assert set(scores["loss"]) == {"CE", "Margin", "Own"}


def statistics():
    scores = pd.DataFrame({"mine": [0.91, 0.84, 0.77], "theirs": [0.90, 0.85, 0.71]})
    assert np.isclose(rank_methods(scores).ranks["mine"], 4 / 3)
    assert len(wilcoxon_holm(scores)) == 1
    (verdict,) = verdicts(scores, ["mine"], "theirs", "accuracy")
    assert verdict.outcome == "inconclusive" and verdict.interval and hasattr(verdict, "more")
    gains = [0.002, -0.001, 0.001, 0.000, 0.001]
    assert estimate(gains, test_to_train=1 / 4).outcome(margin=0.01) == "equivalent"


def tables():
    features = pd.DataFrame({"dose": [0.5, 1.5] * 5, "ward": ["a", "b", "b", "a", "a"] * 2})
    dataset = from_frame(features, ["ill"] * 5 + ["well"] * 5)
    rows = encode(pd.DataFrame({"Ward": ["B"], "dose": [1.0]}), dataset.schema)
    assert rows.tolist() == [[1.0, 0.0, 1.0]]
    assert Recipe(header=True, target="outcome").target == "outcome"


def results():
    for run in Store("results").runs():
        assert run.cell.budget == "full" and run.choices[0]["settings"]
        assert run.arrays["held_out_scores"].shape[0] == 2
    model = simloss.load_model(model="mlp3", loss="ce_psed")
    assert len(model.predict("new_patients.csv")) == 20
