"""How often each test and verdict finds a difference where there is none, for docs/protocols.md.

Usage: python scripts/simulate_errors.py [TRIALS [TRIALS_THAT_TRAIN]]
"""

import sys
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy import stats

from simloss.config.composing import Composer
from simloss.config.overrides import explicit_keys, fit_settings
from simloss.config.runs import build_spec
from simloss.config.spec import RunSpec
from simloss.data.table import from_frame
from simloss.metrics import measure
from simloss.metrics.scoring import left_out_scores
from simloss.stats.estimates import ALPHA
from simloss.stats.pairwise import wilcoxon_holm
from simloss.stats.ranks import rank_methods
from simloss.stats.verdicts import verdicts
from simloss.training.contract import Resources
from simloss.training.runner import train

SHAPES = [(3, 3), (5, 4), (8, 2), (14, 2), (14, 4), (20, 8)]  # data sets, methods
SPLITS = [3, 5, 10]
TEST_ROWS, TRAIN_ROWS = 30, 120
Trial = Callable[[np.random.Generator], dict[str, float]]


def a_margin_apart(scores: pd.DataFrame) -> pd.DataFrame:
    """Two methods that just fail to be equivalent, with noise small enough to make them seem so."""
    return scores / 30 + np.array([0, measure("accuracy").margin])


def over_datasets(datasets: int, methods: int, tied: bool) -> Trial:
    """Methods of equal skill on data sets of unequal difficulty and noise."""

    def trial(generator: np.random.Generator) -> dict[str, float]:
        level = generator.uniform(0.6, 0.9, (datasets, 1))
        noise = generator.uniform(0.01, 0.04, (datasets, 1))
        values = level + noise * generator.normal(size=(datasets, methods))
        scores = pd.DataFrame(np.round(values * TEST_ROWS) / TEST_ROWS if tied else values)
        scores = scores.rename(columns=str)
        ranking = rank_methods(scores)
        p_of_f = stats.f.sf(ranking.iman_davenport_f, methods - 1, (methods - 1) * (datasets - 1))
        found = verdicts(scores, list(scores)[1:], "0", "accuracy")
        (at_margin,) = verdicts(a_margin_apart(scores[["0", "1"]]), ["1"], "0", "accuracy")
        return {
            "F alone (not used)": p_of_f < ALPHA,
            "Friedman": ranking.p_value < ALPHA,
            "Nemenyi": len(ranking.groups) > 1,
            "Wilcoxon, Holm": any(pair.p_holm < ALPHA for pair in wilcoxon_holm(scores)),
            "Better or worse": any(v.outcome in ("better", "worse") for v in found),
            "Equivalent": at_margin.outcome == "equivalent",
        }

    return trial


def over_splits(splits: int) -> Trial:
    """Nearest-mean classifiers on two equally useful sets of features, on random splits."""

    def trial(generator: np.random.Generator) -> dict[str, float]:
        rows = TEST_ROWS + TRAIN_ROWS
        labels = np.arange(rows) % 2
        features = generator.normal(size=(2, rows, 20)) + 0.3 * labels[:, None]
        accuracies = []
        for _ in range(splits):
            test, train = np.split(generator.permutation(rows), [TEST_ROWS])
            means = np.stack([features[:, train[labels[train] == k]].mean(1) for k in (0, 1)], 1)
            distances = np.square(features[:, test, None] - means[:, None]).sum(-1)
            accuracies.append((distances.argmin(-1) == labels[test]).mean(-1))
        index = pd.MultiIndex.from_product([["one"], range(splits)])
        scores = pd.DataFrame(accuracies, index, ["a", "b"])

        def outcome(scores: pd.DataFrame, test_to_train: float) -> str:
            return verdicts(scores, ["b"], "a", "accuracy", test_to_train=test_to_train)[0].outcome

        overlap = TEST_ROWS / TRAIN_ROWS
        return {
            "Plain t (not used)": outcome(scores, 0) in ("better", "worse"),
            "Better or worse": outcome(scores, overlap) in ("better", "worse"),
            "Equivalent": outcome(a_margin_apart(scores), overlap) == "equivalent",
        }

    return trial


def weighted_cross_entropy(ratio: float, overrides: str) -> RunSpec:
    """The second class weighs `ratio` times the first. There is one candidate, and ten seeds."""
    counts = [round(100 * ratio), 100]  # a class's weight is the inverse of its count
    arguments = [
        *("dataset=table", "dataset.split=part", "loss=class_balanced", "loss.beta=0.9999999"),
        *(f"+loss.class_counts=[{counts[0]},{counts[1]}]", "trainer.lr=0.001", *overrides.split()),
    ]
    composer = Composer()
    (fitted,) = fit_settings(composer, [arguments])
    explicit = explicit_keys(composer, arguments)
    return build_spec(composer.compose(fitted), "classification", explicit)


def on_one_test_part(
    ratios: tuple[float, float], train_rows: int, test_rows: int, overrides: str = ""
) -> Trial:
    """Networks trained with two class weightings, on two normal classes that mirror each other."""
    specs = [weighted_cross_entropy(ratio, overrides) for ratio in ratios]

    def trial(generator: np.random.Generator) -> dict[str, float]:
        labels = np.arange(train_rows + test_rows) % 2
        features = generator.normal(size=(len(labels), 4)) + (labels[:, None] - 0.5)
        table = pd.DataFrame(features).rename(columns="x{}".format)
        table["part"] = ["train"] * train_rows + ["test"] * test_rows
        dataset = from_frame(table, labels, "classification", split="part")
        scores, left_out = {}, {}
        for name, spec in zip("ab", specs, strict=True):
            run = train(spec, dataset, Resources())
            scores[name] = [each["value"] for each in run.scores if each["metric"] == "accuracy"]
            left_out[name] = np.asarray(left_out_scores(run.arrays, "accuracy"))
        frame = pd.DataFrame(scores, index=["one"] * len(scores["a"]))
        (seeds,) = verdicts(frame, ["b"], "a", "accuracy")
        (both,) = verdicts(frame, ["b"], "a", "accuracy", left_out=left_out)
        return {
            "Mean gain": both.gain.mean,
            "Seeds alone (not used)": seeds.outcome in ("better", "worse"),
            "Better or worse": both.outcome in ("better", "worse"),
        }

    return trial


def error_rates(trial: Trial, trials: int) -> pd.Series:
    generator = np.random.default_rng(0)
    return pd.DataFrame([trial(generator) for _ in range(trials)]).mean()


def table(heading: str, cases: dict[str, Trial], trials: int) -> Iterator[str]:
    for index, (name, trial) in enumerate(cases.items()):
        rates = error_rates(trial, trials)
        if not index:
            yield f"\n| {heading} | {' | '.join(rates.index)} |\n{'|---' * (1 + len(rates))}|"
        yield f"| {name} | {' | '.join(f'{rate:.3f}' for rate in rates)} |"


def main(trials: int = 4000, trainings: int = 200) -> None:
    shapes = {
        f"{datasets} × {methods}{', tied' * tied}": over_datasets(datasets, methods, tied)
        for datasets, methods in SHAPES
        for tied in (False, True)
    }
    splits = {str(count): over_splits(count) for count in SPLITS}
    equal = {"Equal losses, 60 test rows": on_one_test_part((3, 1 / 3), 140, 60)}
    short = "trainer.epochs=10 trainer.batch_size=64 protocol.epoch=last"
    unequal = {"Unequal losses, 10,000 test rows": on_one_test_part((2.4, 1), 2000, 10_000, short)}
    for heading, cases, count in (
        ("Splits", splits, trials),
        ("Data sets × methods", shapes, trials),
        ("One test part", equal, trainings),
        ("One test part", unequal, trainings // 10),
    ):
        for line in table(heading, cases, count) if count else ():
            print(line, flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
