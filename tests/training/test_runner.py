"""What a run stores of its probabilities, and what a condition lets it see."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from simloss.errors import ConfigError
from simloss.protocols.conditions import apply_condition
from simloss.protocols.schemes import make_splits
from simloss.svm.logistic import L1
from simloss.training.contract import Resources
from simloss.training.runner import train

LOGISTIC = "loss=standard protocol.splits=2 model.C=[0.01,1] model="


def scores_of(findings, split=0, repeat=0):
    place = (split, repeat)
    return {s["metric"]: s["value"] for s in findings.scores if (s["split"], s["repeat"]) == place}


def scaled(probabilities, temperature):
    return softmax(np.log(probabilities.astype(float)) / temperature, axis=1)


def test_the_scores_are_scikit_learns_on_the_stored_probabilities(spec_with, make_table):
    table = make_table()
    findings = train(spec_with(None, "protocol.repeats=2"), table, Resources())
    arrays, scores = findings.arrays, scores_of(findings, split=1, repeat=1)
    labels, stored = table.targets[arrays["test_rows_1"]], arrays["probabilities_1"]
    assert (stored.shape, stored.dtype) == ((2, 45, 3), np.float32)
    np.testing.assert_array_equal(stored.argmax(-1), arrays["predictions_1"])
    np.testing.assert_array_equal(arrays["test_targets_1"], labels)
    for suffix, p in (("", stored[1]), ("_scaled", scaled(stored[1], arrays["temperatures_1"][1]))):
        bins = pd.DataFrame({"gap": (p.argmax(1) == labels) - p.max(1)}).groupby(
            np.ceil(15 * p.max(1))
        )
        expected = {
            "ece": bins["gap"].sum().abs().sum() / len(labels),
            "nll": metrics.log_loss(labels, p),
            "brier": np.square(p - np.eye(3)[labels]).sum(1).mean(),
            "auc": metrics.roc_auc_score(labels, p, multi_class="ovr"),
        }
        assert {name: scores[name + suffix] for name in expected} == pytest.approx(expected, 1e-5)


@pytest.mark.parametrize(
    ("model", "theirs"),
    [
        ("l2r", LogisticRegression()),
        ("l1r", OneVsRestClassifier(LogisticRegression(solver="liblinear", random_state=0, **L1))),
    ],
)
def test_a_logistic_regression_has_scikit_learns_probabilities_and_a_held_out_temperature(
    make_spec, make_table, model, theirs
):
    spec, table = make_spec(f"{LOGISTIC}{model} metric=nll condition=noise20"), make_table()
    findings = train(spec, table, Resources())
    clean, _ = make_splits(spec.protocol, table, spec.seed)
    split = apply_condition(spec.condition, table, clean, spec.seed)

    def probabilities(seen, rows):
        fitted = make_pipeline(StandardScaler(), theirs).fit(
            table.inputs[seen], split.targets[seen]
        )
        return fitted.predict_proba(table.inputs[rows])

    assert findings.choices[0]["settings"] == {"C": 1}
    expected = probabilities(split.train, split.test)
    np.testing.assert_allclose(findings.arrays["probabilities_0"][0], expected, atol=1e-5)
    held_out = np.concatenate([probabilities(fold.train, fold.held_out) for fold in split.folds])
    labels = np.concatenate([split.targets[fold.held_out] for fold in split.folds])
    best = minimize_scalar(lambda t: metrics.log_loss(labels, scaled(held_out, t)), bounds=(0.1, 9))
    assert findings.arrays["temperatures_0"] == pytest.approx([best.x], rel=1e-3)


@pytest.mark.parametrize("trainer", ["stacked", "loop"])
@pytest.mark.parametrize(
    ("metric", "best"), [("nll", np.min), ("brier_scaled", np.min), ("auc", np.max)]
)
def test_epochs_and_candidates_are_chosen_in_the_metrics_direction(
    spec_with, make_table, trainer, metric, best
):
    spec = spec_with(None, f"model.trainer={trainer} metric={metric} trainer.lr=[1e-5,0.03]")
    findings = train(spec, make_table(), Resources())
    for split, choice in enumerate(findings.choices):
        assert choice["settings"]["lr"] == 0.03
        for name in ("held_out_scores", "curve_held_out"):
            assert choice["held_out"] == pytest.approx(best(findings.arrays[name][split]))


def test_no_temperature_is_fitted_on_test_rows(spec_with, make_table):
    scores = scores_of(train(spec_with(None, "protocol.select_on=test"), make_table(), Resources()))
    assert "nll" in scores and "nll_scaled" not in scores
    with pytest.raises(ConfigError, match="this protocol has none"):
        train(
            spec_with(None, "protocol.select_on=test metric=nll_scaled"), make_table(), Resources()
        )


def test_an_svm_has_no_probabilities_to_store_or_choose_by(make_spec, make_table):
    svc = f"{LOGISTIC}svc model.gamma=0.1"
    findings = train(make_spec(svc), make_table(), Resources())
    assert "probabilities_0" not in findings.arrays and "nll" not in scores_of(findings)
    with pytest.raises(ConfigError, match="model=svc gives none"):
        train(make_spec(f"{svc} metric=auc"), make_table(), Resources())


def test_a_metric_that_the_held_out_rows_do_not_define_is_refused(spec_with, make_table):
    spec, table = spec_with(None, "metric=auc protocol.splits=1"), make_table()
    (split,) = make_splits(spec.protocol, table, spec.seed)
    table.targets[split.validation] = 0
    with pytest.raises(ConfigError, match="targets are all equal"):
        train(spec, table, Resources(), [split])


@pytest.mark.parametrize("condition", ["noise40", "pair30", "longtail", "few condition.rows=40"])
@pytest.mark.parametrize(
    "learner", ["loss=logit_adjusted trainer.epochs=2 model.width=8 metric=nll", f"{LOGISTIC}l2r"]
)
def test_under_a_condition_test_labels_change_no_choice(make_spec, make_table, condition, learner):
    spec, table = make_spec(f"{learner} condition={condition}"), make_table(300)
    split, *_ = make_splits(spec.protocol, table, spec.seed)
    targets = table.targets.copy()
    targets[split.test] = 0
    first, second = (
        train(spec, data, Resources(), [split]) for data in (table, replace(table, targets=targets))
    )
    assert first.choices == second.choices and first.scores != second.scores
    for name in ("probabilities_0", "temperatures_0"):
        np.testing.assert_array_equal(first.arrays[name], second.arrays[name])
    np.testing.assert_array_equal(first.arrays["test_rows_0"], split.test)
    np.testing.assert_array_equal(first.arrays["test_targets_0"], table.targets[split.test])


@pytest.mark.parametrize("trainer", ["stacked", "loop"])
def test_noise_trains_and_chooses_as_a_table_with_those_labels(spec_with, make_table, trainer):
    common, table = f"model.trainer={trainer} protocol.splits=1", make_table()
    spec = spec_with(None, f"{common} condition=noise40")
    (split,) = make_splits(spec.protocol, table, spec.seed)
    flipped = apply_condition(spec.condition, table, split, spec.seed).targets
    noisy = train(spec, table, Resources())
    relabelled = train(
        spec_with(None, common), replace(table, targets=flipped), Resources(), [split]
    )
    by_true_counts = ("accuracy_head", "accuracy_tail")
    for ours, theirs in zip(noisy.scores, relabelled.scores, strict=True):
        assert ours == theirs or ours["metric"] in by_true_counts
    assert noisy.choices[0]["held_out"] == relabelled.choices[0]["held_out"]
    assert noisy.choices[0]["condition"] == {"flipped": 0.4}
