from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from safetensors.numpy import load as load_arrays
from safetensors.numpy import save as save_arrays
from sklearn.compose import TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from simloss.config.spec import LossSpec, ModelSpec, ProtocolSpec, RunSpec
from simloss.data.dataset import Dataset, View, load
from simloss.data.preprocessing import Preprocessing
from simloss.errors import ConfigError, IncompatibleError
from simloss.metrics import METRICS
from simloss.protocols.split import Fold, Split
from simloss.svm import GLSVC, GLSVR
from simloss.training.checkpoints import Checkpoints
from simloss.training.contract import Resources
from simloss.training.estimators import EstimatorTrainer, predict_kept

CONF = Path(__file__).parents[2] / "conf"
GL = {"similarity": "gaussian", "relative": True, "by_class": False}
GRID = {"C": [1.0, 0.1], "gamma": [0.05, 0.5], "gamma_s": [1.0, 10.0]}


def spec_of(name, loss=None, grid=None, *, metric="accuracy", standardise=True, **overrides):
    config = yaml.safe_load((CONF / "model" / f"{name}.yaml").read_text())
    head = [config.pop(key) for key in ("_target_", "trainer", "inputs", "tasks")]
    del config["losses"]
    searched = {key: config.pop(key) for key in list(config) if isinstance(config[key], list)}
    protocol = ProtocolSpec(
        "any", "folds", 5, 1, 0.2, 0.0, 0, False, standardise, standardise, "test", "split", "last"
    )
    return RunSpec(
        dataset={},
        model=ModelSpec(name, *head, config | overrides),
        loss=LossSpec("gl_g" if loss else "standard", "", "objective", [], "gamma_s", loss or {}),
        protocol=protocol,
        trainer=None,
        grid=grid or searched,
        metric=metric,
        seed=0,
    )


def splits_of(dataset, count=3, inner=0):
    splits = []
    for index, (train, test) in enumerate(KFold(count).split(dataset.targets)):
        folds = [Fold(train, test)]
        if inner:
            folds = [Fold(train[a], train[b]) for a, b in KFold(inner).split(train)]
        splits.append(Split(index, train, test, tuple(folds)))
    return splits


def table(classes):
    """Features of unequal scale, with gaps; no classes means regression."""
    random = np.random.default_rng(0)
    inputs = random.normal(size=(90, 3))
    values = inputs[:, 0] + inputs[:, 1] ** 2 + 0.5 * random.normal(size=90)
    inputs = np.where(random.random((90, 3)) < 0.03, np.nan, inputs * [1, 50, 0.1])
    if not classes:
        return Dataset(inputs, 100 + 20 * values, "regression")
    labels = values.argsort().argsort() * classes // 90
    return Dataset(inputs, labels, "classification", list("abc"[:classes]))


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_nested_search_equals_scikit_learns(classes):
    dataset = table(classes)
    split = splits_of(dataset, inner=3)[0]
    spec = spec_of("svc", GL, GRID) if classes else spec_of("svr", GL, GRID, metric="mse")
    search = EstimatorTrainer(spec, dataset, [split], Resources()).search()

    model, prefix, scoring = GLSVC(relative=True), "model__", "accuracy"
    if not classes:
        model = TransformedTargetRegressor(GLSVR(relative=True), transformer=StandardScaler())
        prefix, scoring = "model__regressor__", "neg_mean_squared_error"
    steps = [("fill", SimpleImputer(strategy="median")), ("scale", StandardScaler())]
    grid = {prefix + name: values for name, values in GRID.items()}
    pipeline = Pipeline([*steps, ("model", model)])
    rival = GridSearchCV(pipeline, grid, scoring=scoring, cv=KFold(3), refit=False)
    rival.fit(dataset.inputs[split.train], dataset.targets[split.train])
    assert search.scores.shape == (1, 1, 8)
    assert search.warnings == []
    expected = abs(rival.cv_results_["mean_test_score"])
    np.testing.assert_allclose(search.scores[0, 0], expected, rtol=1e-5)


def test_the_test_labels_change_no_nested_score():
    dataset = table(2)
    split = splits_of(dataset, inner=2)[0]
    flipped = dataset.targets.copy()
    flipped[split.test] ^= 1
    first, second = (
        EstimatorTrainer(spec_of("svc", GL, GRID), data, [split], Resources()).search().scores
        for data in (dataset, replace(dataset, targets=flipped))
    )
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize(
    ("model", "loss", "classes"),
    [("svc", GL, 2), ("svc", GL, 3), ("svr", GL, 0), ("svr", None, 0)]
    + [(name, None, classes) for name in ("svc", "l1r", "l2r", "mkl") for classes in (2, 3)],
)
def test_an_outcome_is_the_grids_own_fit_and_its_kept_model_predicts_alike(model, loss, classes):
    dataset = replace(table(classes), components=2)
    splits = splits_of(dataset)[:1]
    grid, metric = GRID if loss else {"C": [10.0, 0.1]}, "accuracy" if classes else "mse"
    spec = replace(spec_of(model, loss, grid, metric=metric), keep_model=True)
    trainer = EstimatorTrainer(spec, dataset, splits, Resources())
    for candidate, score in enumerate(trainer.search().scores[0, 0]):
        outcome = trainer.outcome(0, 0, candidate)
        assert METRICS[metric](dataset.targets[splits[0].test], outcome.predictions) == score
        assert set(outcome.measures) == ({"f_s", "converged"} if loss else set())

        kept = load_arrays(save_arrays(outcome.model))
        fields = ("fill", "centre", "scale", "projection")
        preprocessing = Preprocessing(*(kept[f"preprocessing.{name}"] for name in fields))
        predictions = predict_kept(kept, preprocessing(dataset.inputs[splits[0].test]))
        np.testing.assert_array_equal(predictions, outcome.predictions)


def test_an_interrupted_search_goes_on_from_its_last_fold(tmp_path):
    dataset, spec = table(2), spec_of("svc", GL, GRID)
    splits, shares = splits_of(dataset, count=2, inner=2), []

    def interrupt(share):
        if share >= 0.5:
            raise KeyboardInterrupt

    def search(data, progress):
        resources = Resources(checkpoints=Checkpoints(tmp_path, seconds=0), progress=progress)
        return EstimatorTrainer(spec, data, splits, resources).search().scores

    with pytest.raises(KeyboardInterrupt):
        search(dataset, interrupt)
    # The first split's folds could no longer be fitted: they must come from the checkpoint.
    spoilt = dataset.targets.copy()
    spoilt[splits[0].train] = 0
    resumed = search(replace(dataset, targets=spoilt), shares.append)
    expected = EstimatorTrainer(spec, dataset, splits, Resources()).search().scores
    np.testing.assert_array_equal(resumed, expected)
    assert shares == [0.25, 0.5, 0.75, 1.0]


def test_unconverged_fits_are_summed_up_in_one_warning():
    dataset = table(2)
    spec = spec_of("svc", GL, GRID, solver="paper", max_iter=2)
    trainer = EstimatorTrainer(spec, dataset, splits_of(dataset), Resources())
    (warning,) = trainer.search().warnings
    assert warning.startswith("24 of 24 fits did not converge, most often with C=1, gamma=0.05")
    assert trainer.outcome(0, 0, 0).measures["converged"] == 0


@pytest.mark.parametrize(
    ("spec", "error", "message"),
    [
        (spec_of("l1r", GL), IncompatibleError, "loss=standard"),
        (spec_of("svc", GL | {"by_class": True}), IncompatibleError, "by_class"),
        (spec_of("svc", solvr="mm"), ConfigError, "Did you mean 'solver'"),
        (spec_of("svc", kernel="precomputed"), ConfigError, "rbf or linear"),
        (spec_of("svc", grid={"tol": [0.1]}), ConfigError, "cannot search 'tol'"),
        (spec_of("svc", grid={"C": [1.0, 0.0]}), ConfigError, "C must be"),
    ],
)
def test_misfits_are_refused(spec, error, message):
    with pytest.raises(error, match=message):
        EstimatorTrainer(spec, table(2), splits_of(table(2)), Resources()).search()


# Portera (2026), Tables 3 to 9. libsvm takes half a minute on the two slow ones.
@pytest.mark.mirror
@pytest.mark.parametrize(
    ("name", "mean", "sigma"),
    [
        ("sonar", "0.886610", "0.040175"),
        ("iono", "0.968638", "0.013100"),
        ("breast", "0.959825", "0.019776"),
        pytest.param("haberman", "0.396281", "0.073004", marks=pytest.mark.slow),
        pytest.param("german", "0.610351", "0.060429", marks=pytest.mark.slow),
    ],
)
def test_svc_gives_the_published_digits(locations, name, mean, sigma):
    config = yaml.safe_load((CONF / "dataset" / f"{name}.yaml").read_text())
    dataset = load(config, View(), locations)
    spec = spec_of("svc", metric="f1", standardise=False, standard_solver="libsvm")
    search = EstimatorTrainer(spec, dataset, splits_of(dataset, 5), Resources()).search()
    best = search.scores[:, 0].max(axis=1)
    assert (f"{best.mean():.6f}", f"{best.std():.6f}") == (mean, sigma)
