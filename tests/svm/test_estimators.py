import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, ParameterGrid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from simloss.svm import GLSVC, GLSVR, kernels
from simloss.svm.loss import SimilarityMatrix, loss_and_box

DELTA = 1e-6
FORMULAS = {
    "gaussian": lambda squared, gamma: np.exp(-gamma * squared),
    "inverse_quadratic": lambda squared, gamma: 1 / (1 + gamma * squared),
    "inverse_distance": lambda squared, gamma: 1 / (1 + np.sqrt(gamma * squared)),
}


def slacks_of(model, inputs, targets):
    if isinstance(model, GLSVR):
        return np.maximum(abs(model.predict(inputs) - targets) - model.epsilon, 0)
    return np.maximum(1 - (2 * targets - 1) * model.decision_function(inputs), 0)


def objective_of(model, inputs, targets, similarity, weights=1.0):
    roots = np.sqrt(weights * slacks_of(model, inputs, targets) + DELTA)
    coef, kernel = model.dual_coef_[0], rbf_kernel(inputs[model.support_], gamma=model.gamma)
    loss = roots @ similarity @ roots - DELTA * similarity.sum()
    return coef @ kernel @ coef / 2 + model.C * loss


@pytest.mark.parametrize("C", [0.01, 1.0, 10.0])
@pytest.mark.parametrize(
    "options",
    [{}, {"gamma": 2.0}, {"kernel": "linear"}, {"class_weight": {1: 3.0}}],
    ids=str,
)
def test_the_identity_gives_scikit_learns_classifier(overlapping, C, options):
    inputs, labels = overlapping
    ours = GLSVC(C=C, similarity="identity", **options).fit(inputs, labels)
    theirs = SVC(C=C, tol=1e-9, **options).fit(inputs, labels)
    np.testing.assert_allclose(
        ours.decision_function(inputs + 0.3), theirs.decision_function(inputs + 0.3), atol=1e-4
    )


@pytest.mark.parametrize("C", [0.001, 0.003, 0.01])
def test_an_intercept_that_is_not_unique_is_the_middle_of_its_range(overlapping, C):
    inputs, labels = overlapping
    model = GLSVC(C=C, similarity="identity", class_weight="balanced").fit(inputs, labels)
    decisions = model.decision_function(inputs)
    np.testing.assert_allclose(abs(model.dual_coef_[0]), C * 35 / np.bincount(labels)[labels])
    assert decisions[labels == 1].max() == pytest.approx(-decisions[labels == 0].min())


@pytest.mark.parametrize("solver", ["mm", "paper", "libsvm"])
@pytest.mark.parametrize(
    "options", [{}, {"C": 10.0, "epsilon": 0.0}, {"kernel": "linear"}], ids=str
)
def test_the_identity_gives_scikit_learns_regressor(noisy_curve, solver, options):
    inputs, targets = noisy_curve
    ours = GLSVR(similarity="identity", solver=solver, tol=1e-8, **options).fit(inputs, targets)
    theirs = SVR(tol=1e-9, **options).fit(inputs, targets)
    np.testing.assert_allclose(ours.predict(inputs + 0.3), theirs.predict(inputs + 0.3), atol=1e-4)


@pytest.mark.parametrize("solver", ["mm", "libsvm"])
def test_many_named_classes_are_voted_on_as_in_scikit_learn(four_classes, solver):
    inputs, labels = four_classes
    names = np.array(["oak", "ash", "yew", "elm"])[labels]
    options = {"class_weight": {"yew": 3.0}, "tol": 1e-9}
    ours = GLSVC(similarity="identity", solver=solver, **options).fit(inputs, names)
    theirs = SVC(break_ties=True, **options).fit(inputs, names)
    np.testing.assert_array_equal(ours.predict(-inputs), theirs.predict(-inputs))
    np.testing.assert_allclose(
        ours.decision_function(-inputs), theirs.decision_function(-inputs), atol=1e-4
    )


def test_each_pair_of_classes_has_its_own_similarity(four_classes):
    inputs, labels = four_classes
    pairs = [np.isin(labels, [a, b]) for a in range(4) for b in range(a)]
    alone = [GLSVC(gamma=0.2).fit(inputs[rows], labels[rows]) for rows in pairs]
    together = GLSVC(gamma=0.2).fit(inputs, labels)
    assert together.objective_path_[-1] == pytest.approx(sum(m.objective_path_[-1] for m in alone))


@pytest.mark.parametrize("similarity", FORMULAS)
@pytest.mark.parametrize(("estimator", "data"), [(GLSVC, "overlapping"), (GLSVR, "noisy_curve")])
def test_the_objective_falls_from_the_standard_svm_to_a_fixed_point(
    request, estimator, data, similarity
):
    inputs, targets = request.getfixturevalue(data)
    options = {"C": 0.3, "gamma": 0.5}
    model = estimator(similarity=similarity, gamma_s=2.0, tol=1e-12, **options).fit(inputs, targets)
    standard = estimator(similarity="identity", **options).fit(inputs, targets)
    matrix = FORMULAS[similarity](cdist(inputs, inputs, "sqeuclidean"), 2.0)

    path = model.objective_path_
    assert model.converged_
    assert model.n_iter_ == len(path) > 2
    assert np.all(np.diff(path) < 0)
    assert path[0] == pytest.approx(objective_of(standard, inputs, targets, matrix), rel=1e-5)
    assert path[-1] == pytest.approx(objective_of(model, inputs, targets, matrix), rel=1e-5)
    assert model.f_s_ == pytest.approx(matrix.sum() / len(matrix))

    roots = np.sqrt(slacks_of(model, inputs, targets) + DELTA)
    rival = (SVC if estimator is GLSVC else SVR)(tol=1e-9, **options)
    rival.fit(inputs, targets, sample_weight=matrix @ roots / roots)
    method = "decision_function" if estimator is GLSVC else "predict"
    ours, theirs = getattr(model, method)(inputs), getattr(rival, method)(inputs)
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_class_weights_multiply_the_slacks(overlapping):
    inputs, labels = overlapping
    model = GLSVC(C=0.2, gamma=0.5, class_weight={1: 4.0}).fit(inputs, labels)
    expected = objective_of(model, inputs, labels, rbf_kernel(inputs, gamma=1.0), 1 + 3 * labels)
    assert model.objective_path_[-1] == pytest.approx(expected, rel=1e-5)


def test_the_objective_is_not_convex():
    """At x = y = (1, -1), S_12 = 1/2 and w = 0, it is higher at b = 0 than at b = -1 and 1."""
    similarity, signs = (
        SimilarityMatrix.of(np.array([[1.0, 0.5], [0.5, 1.0]])),
        np.array([1.0, -1.0]),
    )
    losses = [
        loss_and_box(similarity, 1 - signs * b, np.ones(2), 1.0, 1e-20)[0] for b in (-1, 0, 1)
    ]
    assert losses == pytest.approx([2, 3, 2])


def test_a_function_a_relative_gamma_and_a_precomputed_kernel_give_the_same_model(overlapping):
    inputs, labels = overlapping
    squared = cdist(inputs, inputs, "sqeuclidean")
    expected = GLSVC(kernel="linear", gamma_s=0.5).fit(inputs, labels).decision_function(inputs)
    for model, rows in [
        (GLSVC(kernel="linear", gamma_s=0.5, similarity=FORMULAS["gaussian"]), inputs),
        (
            GLSVC(kernel="linear", gamma_s=np.median(squared[squared > 0]) / 2, relative=True),
            inputs,
        ),
        (GLSVC(kernel="precomputed", gamma_s=0.5), inputs @ inputs.T),
    ]:
        decisions = model.fit(rows, labels).decision_function(rows[:9])
        np.testing.assert_allclose(decisions, expected[:9], atol=1e-5)


def test_warm_starts_in_a_grid_do_not_change_its_fits(overlapping, monkeypatch):
    monkeypatch.setattr(kernels, "CACHE_BYTES", 50_000)  # room for one S of the three
    inputs, labels = overlapping
    grid = list(ParameterGrid({"C": [10, 0.1], "gamma": [0.05, 1], "gamma_s": [0.01, 1, 100]}))
    fits = dict(GLSVC().fit_grid(inputs, labels, grid))
    for position, candidate in enumerate(grid):
        alone = GLSVC(**candidate).fit(inputs, labels)
        assert fits[position].paths[0][-1] == pytest.approx(alone.objective_path_[-1], rel=1e-6)
        ((_, replayed),) = GLSVC().fit_grid(inputs, labels, grid, only=position)
        np.testing.assert_array_equal(replayed.machine.coef, fits[position].machine.coef)


def test_the_papers_classifier_meets_its_gap_at_the_identity(overlapping):
    inputs, labels = overlapping
    options = {"similarity": "identity", "gamma": 0.5}
    model = GLSVC(solver="paper", **options).fit(inputs, labels)
    optimum = GLSVC(**options).fit(inputs, labels).objective_path_[-1]
    reached = objective_of(model, inputs, labels, np.eye(70))
    assert model.converged_
    assert model.objective_path_[-1] == pytest.approx(reached, rel=1e-6)
    assert optimum <= reached <= optimum / (1 - 0.005)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("estimator", "data"), [(GLSVC, "overlapping"), (GLSVR, "noisy_curve")])
def test_the_papers_solver_keeps_the_equality_while_its_box_widens(request, estimator, data):
    inputs, targets = request.getfixturevalue(data)
    model = estimator(solver="paper", C=0.1, gamma=0.5, max_iter=5000).fit(inputs, targets)
    reached = objective_of(model, inputs, targets, rbf_kernel(inputs, gamma=1.0))
    assert abs(model.dual_coef_.sum()) < 1e-10
    assert abs(model.dual_coef_).max() > 2 * model.C
    assert model.objective_path_[-1] == pytest.approx(reached, rel=0.01)


def test_a_negative_gap_stops_the_papers_solver_but_is_not_convergence(overlapping):
    grid = list(ParameterGrid({"C": [0.1, 1, 10], "gamma_s": [0.01, 0.1, 1]}))
    stopped = [
        fit
        for _, fit in GLSVC(solver="paper", gamma=0.5).fit_grid(*overlapping, grid)
        if fit.iterations < 100 * 70
    ]
    inputs, labels = overlapping
    kernel, gaps = rbf_kernel(inputs, gamma=0.5), []
    for fit in stopped:
        coef = fit.machine.coef[0]
        gaps.append(1 - (coef @ (2 * labels - 1) - coef @ kernel @ coef / 2) / fit.paths[0][-1])
    assert min(gaps) < 0
    assert [fit.converged for fit in stopped] == [0 <= gap <= 0.005 for gap in gaps]


@pytest.mark.parametrize(("solver", "remedy"), [("mm", "Raise max_iter"), ("paper", "solver='mm'")])
def test_stopping_early_warns_and_names_a_remedy(overlapping, solver, remedy):
    with pytest.warns(ConvergenceWarning, match=remedy):
        model = GLSVC(solver=solver, max_iter=1).fit(*overlapping)
    assert not model.converged_


def test_a_solution_that_rounding_has_blurred_is_not_called_converged(overlapping):
    inputs, labels = overlapping
    with pytest.warns(ConvergenceWarning, match="scale the features"):
        GLSVC(kernel="linear", C=1e5).fit(inputs * 1e4, labels)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_repeated_rows_and_constant_features(overlapping, kernel):
    inputs, labels = overlapping
    options = {"kernel": kernel, "gamma": 0.5}
    # Doubling every row makes four copies of each term of the loss.
    plain = GLSVC(C=0.4, **options).fit(inputs, labels)
    padded = np.column_stack([inputs, np.full(70, 7.0)])
    doubled = GLSVC(C=0.1, **options).fit(np.tile(padded, (2, 1)), np.tile(labels, 2))
    assert doubled.objective_path_[-1] == pytest.approx(plain.objective_path_[-1], rel=0.02)

    same = np.ones((9, 2))
    assert GLSVC(kernel=kernel).fit(same, [0] * 3 + [1] * 6).predict(same[:1]) == 1
    assert GLSVR(kernel=kernel).fit(inputs, np.full(70, 3.0)).predict(inputs[:1]) == 3


def test_a_large_offset_in_the_targets_costs_no_accuracy(noisy_curve):
    inputs, targets = noisy_curve
    shifted = GLSVR().fit(inputs, targets + 1e8).predict(inputs) - 1e8
    np.testing.assert_allclose(shifted, GLSVR().fit(inputs, targets).predict(inputs), atol=1e-4)


def test_in_a_pipeline_and_a_grid_search(overlapping):
    searches = [
        GridSearchCV(make_pipeline(StandardScaler(), model), {f"{name}__C": [0.1, 1, 10]}, cv=3)
        for name, model in [("glsvc", GLSVC(similarity="identity")), ("svc", SVC(tol=1e-9))]
    ]
    ours, theirs = (search.fit(*overlapping).cv_results_["mean_test_score"] for search in searches)
    np.testing.assert_array_equal(ours, theirs)


def test_neither_estimators_nor_their_trainer_import_torch():
    script = "import sys, simloss.training.estimators; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
