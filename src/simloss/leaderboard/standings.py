"""Places and verdicts under one condition."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from simloss.leaderboard.board import is_baseline, place_of
from simloss.metrics import Measure
from simloss.report.names import condition_name, data_name, listed
from simloss.report.ranking import rank_scores
from simloss.report.results import Record, Results
from simloss.report.verdicts import Verdict, compare, gain
from simloss.stats.estimates import ALPHA, DECIMALS
from simloss.stats.ranks import Ranking, ranks_by_row
from simloss.text import counted


@dataclass(frozen=True, eq=False)
class Standing:
    """Some losses under one condition, on data sets that have them all."""

    name: str  # for files
    title: str
    results: Results
    runs: pd.DataFrame  # of keys: a row for each data set, and a column for each loss's label
    _scores: dict[str, pd.DataFrame] = field(default_factory=dict)

    @cached_property
    def records(self) -> list[Record]:
        return [self.results[run] for run in self.runs.to_numpy().flat]

    @cached_property
    def finished(self) -> list[Record]:
        return [run for run in self.records if not run["failure"]]

    @cached_property
    def baseline(self) -> str:
        """Its label; empty if it was not run."""
        return next((run["label"] for run in self.records if is_baseline(run)), "")

    @property
    def metric(self) -> Measure:
        return self.results.measure(self.finished[0]["metric"])

    @property
    def has_one_dataset(self) -> bool:
        return len(self.runs) == 1

    @property
    def data(self) -> str:
        return self.runs.index[0] if self.has_one_dataset else counted(len(self.runs), "data set")

    @property
    def under(self) -> str:
        return f"under {self.title[0].lower()}{self.title[1:]}"

    @property
    def is_corrected(self) -> bool:
        """Three seeds cannot bear a correction over hundreds of tests: none would ever decide."""
        return not self.has_one_dataset or self.finished[0]["splits"] > 1

    def scores(self, metric: str) -> pd.DataFrame:
        """Each run's mean; NaN where it failed."""
        if metric not in self._scores:
            self._scores[metric] = self.runs.map(lambda run: self.results.mean(run, metric))
        return self._scores[metric]

    def ranks(self, metric: Measure) -> "pd.Series[float]":
        """Average ranks, best first. A run that failed comes last."""
        ranks = ranks_by_row(self._ranked(metric), higher_is_better=metric.higher_is_better)
        return ranks.mean().round(DECIMALS).sort_values(kind="stable")

    @cached_property
    def average_ranks(self) -> "pd.Series[float]":
        return self.ranks(self.metric)

    @cached_property
    def places(self) -> dict[str, int]:
        """Best first; a tie shares the better place."""
        return {str(label): int(n) for label, n in self.average_ranks.rank(method="min").items()}

    @cached_property
    def ranking(self) -> Ranking | None:
        return rank_scores(self._ranked(self.metric), self.metric)

    @cached_property
    def groups(self) -> dict[str, tuple[int, int]]:
        """For each loss, the first and last place of those that the tests do not tell from it."""
        pairs = list(itertools.combinations(self.places, 2))
        alpha = ALPHA / len(pairs) if pairs and self.is_corrected else ALPHA
        apart = [(ahead, behind) for ahead, behind in pairs if self._beats(ahead, behind, alpha)]
        wins, defeats = (Counter(pair[side] for pair in apart) for side in (0, 1))
        return {
            label: (min(1 + defeats[label], place), max(len(self.places) - wins[label], place))
            for label, place in self.places.items()
        }

    def verdicts(self, labels: Sequence[str], alpha: float, *, rivals: bool) -> list[Verdict]:
        """Against the baseline and, with `rivals`, against the best of the other losses."""
        judged = [label for label in labels if label != self.baseline]
        if not (self.baseline and judged):
            return []
        runs = self.runs if rivals else self.runs[[self.baseline, *judged]]
        where = f"on {self.data} {self.under}" if self.has_one_dataset else self.under
        metric = self.metric.name
        return compare(
            self.results, runs, self.baseline, metric, methods=judged, alpha=alpha, where=where
        )

    def _ranked(self, metric: Measure) -> pd.DataFrame:
        scores = self.scores(metric.name)
        beyond = scores.abs().fillna(0).to_numpy().max() + 1
        return scores.fillna(-beyond if metric.higher_is_better else beyond)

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
    places: dict[tuple[str, tuple[str, ...], str], dict[str, Record]] = defaultdict(dict)
    for run in results.records.values() if runs is None else runs:
        places[place_of(run)][run["label"]] = run
    tables = defaultdict(list)
    for (condition, setup, _), row in places.items():
        if not all(run["failure"] for run in row.values()):
            tables[condition, setup, frozenset(row)].append(row)
    found = []
    for (condition, setup, _), rows in tables.items():
        firsts = [next(iter(row.values())) for row in rows]
        namesakes = [other for name, other, _ in tables if name == condition]
        marks = [text for text in setup if any(text not in other for other in namesakes)]
        if namesakes.count(setup) > 1:
            marks.append(listed(map(data_name, firsts), 1))
        # Runs of an earlier release have no label for their condition.
        title = condition_name(max(rows[0].values(), key=lambda run: run["condition_label"]))
        title += f" ({', '.join(marks)})" if marks else ""
        keys = [{label: run["run"] for label, run in row.items()} for row in rows]
        frame = pd.DataFrame(keys, [*map(data_name, firsts)])
        found.append(Standing("_".join([condition, *marks]), title, results, frame))
    return found


def in_order(table: Sequence[Standing]) -> list[str]:
    """The losses' labels, by the mean of their average ranks."""
    ranks = pd.concat([standing.average_ranks for standing in table], axis="columns")
    return list(ranks.mean(axis="columns").sort_values(kind="stable").index)


def gains_over_baseline(table: Sequence[Standing]) -> Gains:
    """Every loss under every condition, as one family of tests."""
    count = sum(len(standing.places) - 1 for standing in table)
    return {
        standing: {
            label: verdict
            for label in standing.places
            for verdict in standing.verdicts(
                [label], ALPHA / max(count, 1) if standing.is_corrected else ALPHA, rivals=False
            )
        }
        for standing in table
    }
