import itertools
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import cosine_similarity, linear_kernel, rbf_kernel

from simloss.losses import InformLoss, PSEDLoss, SEDLoss, informativeness, psed, sed

seeds = st.integers(0, 10_000)
small_labels = st.lists(st.integers(0, 2), min_size=2, max_size=6).map(torch.tensor)
any_labels = st.lists(st.integers(-1, 3), min_size=2, max_size=20).map(torch.tensor)


def random_matrix(n, seed):
    return torch.tensor(np.random.default_rng(seed).random((n, n)))


def rearranged(K, seed):
    """The same off-diagonal entries in other places."""
    off = ~torch.eye(len(K), dtype=torch.bool)
    other = K.clone()
    other[off] = torch.tensor(np.random.default_rng(seed).permutation(K[off].numpy()))
    return other


def distance_to_adjacency(K, labels):
    return float((K - (labels[:, None] == labels).double()).square().sum())


def test_worked_example():
    K = torch.tensor([[1, 0.5, 0.25], [0.5, 1, 0], [0.25, 0, 1]])
    labels = torch.tensor([0, 0, 1])
    assert sed(K, labels) == pytest.approx(0.625)
    assert psed(K, labels) == pytest.approx(2 * (3 + 1.5 / 3 - 4))


@given(small_labels, seeds)
def test_psed_is_sed_less_its_mean_over_all_permutations(labels, seed):
    K = random_matrix(len(labels), seed)
    orders = itertools.permutations(range(len(labels)))
    chance = np.mean([distance_to_adjacency(K, labels[list(order)]) for order in orders])
    assert float(sed(K, labels)) == pytest.approx(distance_to_adjacency(K, labels))
    assert float(psed(K, labels)) == pytest.approx(distance_to_adjacency(K, labels) - chance)


@given(st.integers(2, 12), seeds)
def test_informativeness_is_the_distance_to_the_nearest_uniform_matrix(n, seed):
    K = random_matrix(n, seed).fill_diagonal_(1)
    uniform = (torch.full_like(K, a).fill_diagonal_(1) for a in np.linspace(0, 1, 501))
    nearest = min(float((K - matrix).square().sum()) for matrix in uniform)
    assert float(informativeness(K)) == pytest.approx(nearest / n**2, abs=2e-6)


@given(any_labels, seeds)
def test_properties_1_and_2_only_psed_sees_the_arrangement(labels, seed):
    K = random_matrix(len(labels), seed).fill_diagonal_(1)
    other = rearranged(K, seed + 1)
    assert float(informativeness(K)) == pytest.approx(float(informativeness(other)))
    closer = distance_to_adjacency(K, labels) - distance_to_adjacency(other, labels)
    assert float(psed(K, labels) - psed(other, labels)) == pytest.approx(closer, abs=1e-9)


@given(any_labels)
def test_property_3_sed_is_biased_by_class_sizes(labels):
    n, squares = len(labels), int(labels.unique(return_counts=True)[1].square().sum())
    difference = float(sed(torch.eye(n), labels) - sed(torch.ones(n, n), labels))
    assert np.sign(difference) == np.sign(squares - (n**2 + n) / 2)


@given(any_labels, st.floats(0, 1))
def test_property_4_psed_is_zero_for_uniform_matrices(labels, a):
    K = torch.full((len(labels),) * 2, a, dtype=torch.float64).fill_diagonal_(1)
    assert float(psed(K, labels)) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("rows", [9, 300])  # with the matrix, and from its factor
@pytest.mark.parametrize(
    ("kernel", "matrix"),
    [
        ("cosine", cosine_similarity),
        ("linear", linear_kernel),
        ("rbf", lambda z: rbf_kernel(z, gamma=0.3)),
    ],
)
def test_modules_equal_the_functions_on_scikit_learns_kernels(kernel, matrix, rows):
    generator = np.random.default_rng(0)
    points, labels = generator.normal(size=(2, rows, 4)), generator.choice([7, -2, 900], (2, rows))
    K, labels = torch.tensor(np.stack([matrix(z) for z in points])), torch.tensor(labels)
    expected = {
        SEDLoss: sed(K, labels) / rows**2,
        PSEDLoss: psed(K, labels) / rows**2,
        InformLoss: 1 - informativeness(K),
    }
    for module, value in expected.items():
        torch.testing.assert_close(module(kernel, gamma=0.3)(torch.tensor(points), labels), value)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory in Linux's unit")
def test_100_000_embeddings_take_under_a_gigabyte():
    script = """
import resource, torch
from simloss.losses import InformLoss, PSEDLoss, SEDLoss
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
before = peak()
z, y = torch.rand(100_000, 128, requires_grad=True), torch.arange(100_000) % 1000
for loss in (InformLoss, PSEDLoss, SEDLoss):
    for kernel in ("cosine", "linear"):
        loss(kernel)(z, y).backward()
print(peak() - before)
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert int(printed.stdout) < 2**20


def test_errors_give_the_offending_value():
    with pytest.raises(ValueError, match="cosine, linear, rbf, not 'cos'"):
        PSEDLoss("cos")
    with pytest.raises(ValueError, match=r"shape \(3,\), but there are 4 rows"):
        SEDLoss()(torch.ones(4, 2), torch.zeros(3))
    with pytest.raises(ValueError, match=r"square.*\(2, 3\)"):
        informativeness(torch.ones(2, 3))
