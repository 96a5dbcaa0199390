import numpy as np
import pytest
from scipy.stats import entropy
from sklearn import metrics as reference
from sklearn.metrics.pairwise import cosine_similarity

from simloss import metrics
from simloss.training.geometry import geometry

REFERENCES = {
    "accuracy": reference.accuracy_score,
    "balanced_accuracy": reference.balanced_accuracy_score,
    "f_measure": lambda y, p: reference.f1_score(y, p, average="weighted"),
    "f1": lambda y, p: reference.f1_score(y == 1, p == 1),
    "mse": reference.mean_squared_error,
}


@pytest.mark.parametrize("name", metrics.METRICS)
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
