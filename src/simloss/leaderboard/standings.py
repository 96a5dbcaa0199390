"""Places and verdicts under one condition."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

import pandas as pd

from simloss.leaderboard.board import is_baseline, place_of
from simloss.metrics import Measure
from simloss.report.caveats import caveats
from simloss.report.names import condition_name, data_name, listed
from simloss.report.ranking import rank_scores
from simloss.report.results import Record, Results
from simloss.report.verdicts import Verdict, compare, gain
from simloss.stats.estimates import ALPHA, DECIMALS
from simloss.stats.ranks import ranks_by_row
from simloss.text import counted

SHOWN = {
    **dict.fromkeys(["accuracy", "balanced_accuracy", "accuracy_last"], "Predictions"),
    **dict.fromkeys(["nll", "nll_scaled", "ece", "ece_scaled"], "Calibration"),
}


class Standing:
    """Some losses under one condition, on data sets that have them all.

    `runs` holds keys of `results`: a row for each data set, and a column for each loss's label.
    """

    def __init__(self, results: Results, runs: pd.DataFrame, marks: Sequence[str]) -> None:
        self.results, self.runs = results, runs
        self.records = [results[run] for run in runs.to_numpy().flat]
        self.finished = [run for run in self.records if not run["failure"]]
        self.caveats = caveats(self.records)
        first = self.finished[0]
        self.name = "_".join([first["condition"], *marks])
        self.title = condition_name(first) + (f" ({', '.join(marks)})" if marks else "")
        self.data = counted(len(runs), "data set") if len(runs) > 1 else runs.index[0]
        self.baseline = next((run["label"] for run in self.records if is_baseline(run)), "")
        self.metric = results.measure(first["metric"])
        # Three seeds cannot bear a correction over hundreds of tests: none would ever decide.
        self.is_corrected = len(runs) > 1 or first["splits"] > 1
        metrics = {*SHOWN, self.metric.name}
        self.scores = {name: runs.map(partial(results.mean, metric=name)) for name in metrics}
        self.ranking = rank_scores(self._failures_last(self.metric), self.metric)
        self.average_ranks = self.ranks(self.metric)
        self.places = self.average_ranks.rank(method="min").astype(int).to_dict()  # best first
        self.groups = self._groups()

    def ranks(self, metric: Measure) -> "pd.Series[float]":
        """Average ranks, best first."""
        ranks = ranks_by_row(self._failures_last(metric), higher_is_better=metric.higher_is_better)
        return ranks.mean().round(DECIMALS).sort_values(kind="stable")

    def verdicts(self, labels: Iterable[str], alpha: float, *, rivals: bool) -> list[Verdict]:
        """Against the baseline and, with `rivals`, against the best of the other losses."""
        judged, baseline = [label for label in labels if label != self.baseline], self.baseline
        if not (baseline and judged):
            return []
        runs = self.runs if rivals else self.runs[[baseline, *judged]]
        where = f"under {self.title}" if len(runs) > 1 else f"on {self.data} under {self.title}"
        return compare(
            self.results, runs, baseline, self.metric.name, methods=judged, alpha=alpha, where=where
        )

    def _failures_last(self, metric: Measure) -> pd.DataFrame:
        scores = self.scores[metric.name]
        beyond = scores.abs().fillna(0).to_numpy().max() + 1
        return scores.fillna(-beyond if metric.higher_is_better else beyond)

    def _groups(self) -> dict[str, tuple[int, int]]:
        """For each loss, the first and last place of those that the tests do not tell from it."""
        pairs = list(itertools.combinations(self.places, 2))
        alpha = ALPHA / len(pairs) if pairs and self.is_corrected else ALPHA
        apart = [(ahead, behind) for ahead, behind in pairs if self._beats(ahead, behind, alpha)]
        wins, defeats = (Counter(pair[side] for pair in apart) for side in (0, 1))
        return {
            label: (min(1 + defeats[label], place), max(len(self.places) - wins[label], place))
            for label, place in self.places.items()
        }

    def _beats(self, ahead: str, behind: str, alpha: float) -> bool:
        if self.ranking:
            return not any(ahead in group and behind in group for group in self.ranking.groups)
        ours, theirs = (self.runs[label].iloc[0] for label in (ahead, behind))
        if found := gain(self.results, ours, theirs, self.metric.name):
            return found.interval_at(alpha)[0] > 0
        return bool(self.results[theirs]["failure"]) and not self.results[ours]["failure"]


Gains = dict[Standing, dict[str, Verdict]]  # over the baseline, by label


def standings(results: Results, runs: Iterable[Record] | None = None) -> list[Standing]:
    """One for each condition, or several where its data sets differ in their losses or settings."""
    places: dict[tuple[str, tuple[str, ...], str], dict[str, str]] = defaultdict(dict)
    for run in results.records.values() if runs is None else runs:
        places[place_of(run)][run["label"]] = run["run"]
    tables: dict[tuple[str, tuple[str, ...], frozenset[str]], Record] = defaultdict(dict)
    for (condition, setup, _), row in places.items():
        if finished := [results[key] for key in row.values() if not results[key]["failure"]]:
            tables[condition, setup, frozenset(row)][data_name(finished[0])] = row
    found = []
    for (condition, setup, _), rows in tables.items():
        # Only what tells them apart, since a file's name is cut short.
        setups = [other for name, other, _ in tables if name == condition]
        marks = [text for text in setup if any(text not in other for other in setups)]
        marks += [listed(rows, 1)] if setups.count(setup) > 1 else []
        found.append(Standing(results, pd.DataFrame(list(rows.values()), list(rows)), marks))
    return found


def in_order(table: Iterable[Standing]) -> list[str]:
    """The losses' labels, by the mean of their average ranks."""
    ranks = pd.concat([standing.average_ranks for standing in table], axis="columns")
    return list(ranks.mean(axis="columns").sort_values(kind="stable").index)


def gains_over_baseline(table: Sequence[Standing]) -> Gains:
    """Every loss under every condition, as one family of tests."""
    count, gains = sum(len(each.places) - 1 for each in table), {}
    for each in table:
        alpha = ALPHA / count if count and each.is_corrected else ALPHA
        found = (each.verdicts([label], alpha, rivals=False) for label in each.places)
        gains[each] = {verdict.method: verdict for verdict in itertools.chain(*found)}
    return gains
