import numpy as np
import pytest
import torch
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from scipy.stats import entropy
from sklearn import metrics as reference
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from simloss import metrics
from simloss.metrics.calibration import COLDEST, fit_temperature
from simloss.metrics.scoring import score_split
from simloss.training.geometry import geometry, information_entropy, nearest_labels

REFERENCES = {
    "accuracy": reference.accuracy_score,
    "balanced_accuracy": reference.balanced_accuracy_score,
    "f_measure": lambda y, p: reference.f1_score(y, p, average="weighted"),
    "f1": lambda y, p: reference.f1_score(y == 1, p == 1),
    "macro_f1": lambda y, p: reference.f1_score(y, p, average="macro"),
    "mse": reference.mean_squared_error,
    "mae": reference.mean_absolute_error,
    "r2": reference.r2_score,
}


def plain_ece(targets, probabilities):
    top, hits = probabilities.max(1), probabilities.argmax(1) == targets
    bins = [(top > low / 15) & (top <= (low + 1) / 15) for low in range(15)]
    return sum(b.mean() * abs(hits[b].mean() - top[b].mean()) for b in bins if b.any())


PROBABILITY_REFERENCES = {
    "nll": reference.log_loss,
    "brier": lambda y, p: np.square(p - np.eye(p.shape[1])[y]).sum(1).mean(),
    "ece": plain_ece,
    "auc": lambda y, p: reference.roc_auc_score(
        y, p[:, 1] if p.shape[1] == 2 else p, multi_class="ovr"
    ),
}


def noisy_probabilities(classes, scale=3):
    """Targets (2, 1, rows) and probabilities (2, 3, rows, classes), with many ties."""
    generator = np.random.default_rng(0)
    targets = generator.choice(classes, (2, 1, 80))
    logits = np.eye(classes)[targets] + generator.integers(3, size=(2, 3, 80, classes))
    return targets, softmax(scale * logits, axis=-1)


def test_every_metric_has_a_reference():
    plain = {name for name, metric in metrics.METRICS.items() if not metric.scaled}
    assert plain == {*REFERENCES, *PROBABILITY_REFERENCES}


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("name", PROBABILITY_REFERENCES)
def test_probability_metrics_equal_their_references(name, classes):
    targets, probabilities = noisy_probabilities(classes)
    found = metrics.METRICS[name](targets, probabilities)
    for i, j in np.ndindex(2, 3):
        expected = PROBABILITY_REFERENCES[name](targets[i, 0], probabilities[i, j])
        assert found[i, j] == pytest.approx(expected)


def test_the_temperature_minimises_the_nll():
    targets, probabilities = noisy_probabilities(3)
    y, logits = targets[1, 0], np.log(probabilities[1, 2])
    best = minimize_scalar(lambda t: reference.log_loss(y, softmax(logits / t, 1)), bounds=(1, 9))
    assert fit_temperature(targets, probabilities)[1, 2] == pytest.approx(best.x, rel=1e-4)
    assert metrics.METRICS["nll_scaled"](targets, probabilities)[1, 2] == pytest.approx(best.fun)
    sure = np.array([[0.6, 0.4], [0.4, 0.6]])
    assert fit_temperature(np.arange(2), sure) == pytest.approx(COLDEST, rel=1e-4)


def test_test_rows_are_scored_with_the_given_temperature_and_undefined_scores_are_left_out():
    targets, probabilities = noisy_probabilities(3)
    y, p = targets[0, 0], probabilities[0, 0]
    arrays = {"test_targets": y, "predictions": p.argmax(1)[None], "probabilities": p[None]}
    defined = metrics.built_in_metrics("classification", 3)
    (found,) = score_split(defined, arrays | {"temperatures": np.array([2.0])})
    assert found["nll_scaled"] == pytest.approx(reference.log_loss(y, softmax(np.log(p) / 2, 1)))
    assert not {"f1", "mse", "recall_at_1"} & set(found)
    assert "auc" not in score_split(defined, arrays | {"test_targets": y * 0})[0]


def test_head_and_tail_are_the_most_and_least_frequent_third_of_the_classes():
    targets, predictions = np.random.default_rng(0).choice(7, (2, 300)).astype(np.uint8)
    arrays = {"test_targets": targets, "predictions": predictions[None]}
    arrays["class_counts"] = np.array([5, 90, 1, 40, 70, 9, 30])
    (found,) = score_split(metrics.built_in_metrics("classification", 7), arrays)
    for name, classes in (("accuracy_head", [1, 4]), ("accuracy_tail", [0, 2])):
        expected = reference.recall_score(targets, predictions, labels=classes, average="micro")
        assert found[name] == pytest.approx(expected)


@pytest.mark.parametrize(("rows", "asked"), [(600, 600), (10_001, 2000)])
def test_neighbours_are_scikit_learns(rows, asked):
    generator = np.random.default_rng(0)
    points, labels = generator.normal(size=(rows, 3)), generator.choice(5, rows)
    nearest = NearestNeighbors(n_neighbors=1).fit(normalize(points)).kneighbors()[1][:, 0]
    assert np.sum(nearest_labels(points, labels, "cpu") == labels[nearest]) == asked


def test_d_ie_of_a_sample_is_near_that_of_all_rows(monkeypatch):
    generator = np.random.default_rng(0)
    points = torch.as_tensor(generator.random((15_001, 4), np.float32))
    labels = torch.as_tensor(generator.choice(10, 15_001))
    sampled = information_entropy(points, labels)
    monkeypatch.setattr("simloss.training.geometry._MOST_ROWS", 20_000)
    assert 0 < abs(sampled / information_entropy(points, labels) - 1) < 0.01


@pytest.mark.parametrize("name", REFERENCES)
def test_metrics_equal_scikit_learns(name):
    generator = np.random.default_rng(0)
    targets, predictions = generator.choice(3, 60, p=[0.7, 0.2, 0.1]), generator.choice(3, (4, 60))
    predictions[0] = 0
    expected = [REFERENCES[name](targets, row) for row in predictions]
    assert metrics.METRICS[name](targets, predictions) == pytest.approx(expected)


def test_geometry_equals_its_definitions():
    generator = np.random.default_rng(0)
    points, labels = generator.random((700, 6), np.float32), generator.choice(2, 700, p=[0.8, 0.2])
    K, same = cosine_similarity(points.astype(float)), labels[:, None] == labels
    expected = {
        "d_ed": np.linalg.norm(K - same),
        "d_ie": 4 * (entropy(K[same]) - 2 * np.log(2)),
        "effective_rank": np.exp(entropy(np.linalg.svd(points, compute_uv=False))),
    }
    assert geometry(points, labels, "cpu") == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("value", [0.0, 2.0])
def test_collapsed_embeddings_have_rank_one(value):
    found = geometry(np.full((30, 4), value, np.float32), np.arange(30) % 2, "cpu")
    assert found["effective_rank"] == pytest.approx(1)
    assert np.isfinite(list(found.values())).all()
