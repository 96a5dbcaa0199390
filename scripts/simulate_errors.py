"""How often each test and verdict finds a difference where there is none, for docs/statistics.md.

Usage: python scripts/simulate_errors.py [TRIALS]
"""

import sys
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy import stats

from simloss.metrics import measure
from simloss.stats.estimates import ALPHA
from simloss.stats.pairwise import wilcoxon_holm
from simloss.stats.ranks import rank_methods
from simloss.stats.verdicts import verdicts

SHAPES = [(3, 3), (5, 4), (8, 2), (14, 2), (14, 4), (20, 8)]  # data sets, methods
SPLITS = [3, 5, 10]
TEST_ROWS, TRAIN_ROWS = 30, 120
Trial = Callable[[np.random.Generator], dict[str, bool]]


def a_margin_apart(scores: pd.DataFrame) -> pd.DataFrame:
    """Two methods that just fail to be equivalent, with noise small enough to make them seem so."""
    return scores / 30 + np.array([0, measure("accuracy").margin])


def over_datasets(datasets: int, methods: int, tied: bool) -> Trial:
    """Methods of equal skill on data sets of unequal difficulty and noise."""

    def trial(generator: np.random.Generator) -> dict[str, bool]:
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

    def trial(generator: np.random.Generator) -> dict[str, bool]:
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


def error_rates(trial: Trial, trials: int) -> pd.Series:
    generator = np.random.default_rng(0)
    return pd.DataFrame([trial(generator) for _ in range(trials)]).mean()


def table(heading: str, cases: dict[str, Trial], trials: int) -> Iterator[str]:
    for index, (name, trial) in enumerate(cases.items()):
        rates = error_rates(trial, trials)
        if not index:
            yield f"\n| {heading} | {' | '.join(rates.index)} |\n{'|---' * (1 + len(rates))}|"
        yield f"| {name} | {' | '.join(f'{rate:.3f}' for rate in rates)} |"


def main(trials: int = 4000) -> None:
    shapes = {
        f"{datasets} × {methods}{', tied' * tied}": over_datasets(datasets, methods, tied)
        for datasets, methods in SHAPES
        for tied in (False, True)
    }
    splits = {str(count): over_splits(count) for count in SPLITS}
    for heading, cases in (("Splits", splits), ("Data sets × methods", shapes)):
        for line in table(heading, cases, trials):
            print(line, flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
