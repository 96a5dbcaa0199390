"""The SVM grids beside scikit-learn's SVC, on the same folds and one thread."""

import itertools
from collections.abc import Iterator
from functools import partial

import numpy as np
import yaml
from benchmarks.timing import take_turns
from sklearn.datasets import make_classification
from sklearn.model_selection import KFold
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from simloss.config.spec import Candidate
from simloss.data.dataset import View, load
from simloss.errors import DataUnavailableError
from simloss.locations import CONF, Locations
from simloss.similarity import gaussian
from simloss.svm import GLSVC
from simloss.svm.machine import Queries, squared_distances
from simloss.svm.majorise import DELTA

SHAPES = {"sonar": (205, 60), "haberman": (285, 3), "iono": (350, 34)}
GAMMAS_S = [10.0**power for power in range(-4, 3)]

FoldData = tuple[np.ndarray, np.ndarray, np.ndarray]  # training rows, their signs, test rows


def folds_of(name: str) -> tuple[str, list[FoldData]]:
    """What the data is called, and the paper's five folds of it."""
    try:
        config = yaml.safe_load((CONF / "dataset" / f"{name}.yaml").read_text())
        dataset = load(config, View(), Locations.from_environment())
        inputs, labels = dataset.inputs, dataset.targets
    except DataUnavailableError:
        inputs, labels = make_classification(*SHAPES[name], n_redundant=0, random_state=0)
        name = f"generated data of {name}'s size"
    signs = 2.0 * labels - 1
    return name, [(inputs[a], signs[a], inputs[b]) for a, b in KFold(5).split(inputs)]


def ours(similarity: str, fold: FoldData, grid: list[Candidate]) -> list[np.ndarray]:
    queries = Queries(fold[2])
    fits = GLSVC(similarity=similarity).fit_grid(fold[0], fold[1], grid)
    return [queries.predict(fit.machine) for _, fit in fits]


def svc(fold: FoldData, grid: list[Candidate]) -> list[np.ndarray]:
    return [SVC(**setting).fit(fold[0], fold[1]).predict(fold[2]) for setting in grid]


def reweighted_svc(fold: FoldData, grid: list[Candidate]) -> list[np.ndarray]:
    """The same majorise-minimise loop around SVC, at its own looser tolerance.

    Like ours it computes each S and each standard SVM once.
    """
    inputs, signs, queries = fold
    squared = squared_distances(inputs, inputs)
    similarities = [gaussian(squared, gamma_s) for gamma_s in GAMMAS_S]

    def fit(C: float, gamma: float, weights: np.ndarray | None) -> tuple[SVC, float, np.ndarray]:
        model = SVC(C=C, gamma=gamma).fit(inputs, signs, sample_weight=weights)
        decisions = model.decision_function(inputs)
        norm = model.dual_coef_[0] @ (decisions[model.support_] - model.intercept_[0]) / 2
        return model, norm, np.sqrt(np.maximum(1 - signs * decisions, 0) + DELTA)

    def descend(C: float, gamma: float) -> Iterator[SVC]:
        standard = fit(C, gamma, None)
        for similarity in similarities:
            (trial, norm, roots), model, last = standard, standard[0], np.inf
            for _ in range(100):
                objective = norm + C * (roots @ similarity @ roots - DELTA * similarity.sum())
                model = trial if objective < last else model
                if objective >= last * (1 - 1e-4):
                    break
                trial, norm, roots = fit(C, gamma, similarity @ roots / roots)
                last = objective
            yield model

    pairs = dict.fromkeys((setting["C"], setting["gamma"]) for setting in grid)
    return [model.predict(queries) for pair in pairs for model in descend(*pair)]


def measure() -> list[tuple[str, float, float]]:
    """(what was timed, our seconds, the rival's seconds), compiling left out."""
    model = yaml.safe_load((CONF / "model" / "svc.yaml").read_text())
    plain = [{"C": C, "gamma": gamma} for C, gamma in itertools.product(model["C"], model["gamma"])]
    coupled = [{**setting, "gamma_s": gamma_s} for setting in plain for gamma_s in GAMMAS_S]
    data = {name: folds_of(name) for name in SHAPES}
    cases = [  # where SVC is slow it gets one fold, to keep the whole under a minute
        ("8 x 8 grid at S = I against SVC", "identity", svc, plain, "sonar", 5),
        ("8 x 8 grid at S = I against SVC", "identity", svc, plain, "iono", 5),
        ("8 x 8 grid at S = I against SVC", "identity", svc, plain, "haberman", 1),
        ("GL_G grid against reweighted SVC", "gaussian", reweighted_svc, coupled, "sonar", 1),
        ("GL_G grid against reweighted SVC", "gaussian", reweighted_svc, coupled, "iono", 1),
    ]
    results = []
    with threadpool_limits(1):
        ours("gaussian", data["sonar"][1][0], coupled[:1])
        for text, similarity, rival, grid, name, count in cases:
            title, folds = data[name][0], data[name][1][:count]
            rounds = [(fold, grid) for fold in folds]
            times = take_turns([partial(ours, similarity), rival], rounds).sum(0)
            results.append((f"{text}, {title}, {count} of 5 folds", times[0], times[1]))
    return results
