"""Ranks and verdicts under one condition."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from simloss.leaderboard.board import Board
from simloss.leaderboard.field import BASELINE, CONDITIONS, Purpose
from simloss.metrics import measure
from simloss.old_report.ranking import rank_scores
from simloss.stats.ranks import Ranking, ranks_by_row
from simloss.stats.verdicts import Verdict, verdicts


@dataclass(frozen=True)
class Standing:
    """Some losses under one condition, on the data sets that have them all."""

    condition: str
    board: Board
    left_out: list[str]  # data sets on which a loss is missing

    @property
    def metric(self) -> str:
        return self.board.runs["metric"].iloc[0]

    @property
    def datasets(self) -> list[str]:
        return list(self.board.runs["dataset"].unique())

    @cached_property
    def _wide(self) -> pd.DataFrame:
        scores = self.board.scores.drop(columns="condition")
        return scores.pivot(index=["dataset", "split"], columns="loss")

    def by_split(self, metric: str) -> pd.DataFrame:
        return self._wide[metric]

    def by_dataset(self, metric: str) -> pd.DataFrame:
        return self.by_split(metric).groupby(level="dataset").mean()

    def ranks(self, metric: str) -> "pd.Series[float]":
        """Average ranks, best first."""
        higher = measure(metric).higher_is_better
        ranks = ranks_by_row(self.by_dataset(metric), higher_is_better=higher)
        return ranks.mean().sort_values(kind="stable")

    @cached_property
    def places(self) -> "pd.Series[int]":
        """By average rank; a tie shares the better place."""
        return self.ranks(self.metric).round(10).rank(method="min").astype(int)

    def ranking(self) -> Ranking | None:
        """The ranks with their tests, under the losses' labels."""
        scores = self.by_dataset(self.metric).rename(columns=self.board.labels)
        return rank_scores(scores, self.metric)

    def verdicts(
        self, losses: Sequence[str], families: int, *, rivals: bool = True
    ) -> list[Verdict]:
        """Against the baseline and, with `rivals`, against the best of the other losses."""
        scores = self.by_split(self.metric)
        if BASELINE not in scores:
            return []
        return verdicts(
            scores if rivals else scores[[BASELINE, *losses]],
            [loss for loss in losses if loss in scores],
            BASELINE,
            self.metric,
            test_to_train=self.board.runs["test_to_train"].mean(),
            families=families,
        )


def standings(board: Board) -> list[Standing]:
    """One for each condition, with as many losses as any of its data sets has."""
    order = {name: place for place, name in enumerate(CONDITIONS)}
    found = []
    for condition in sorted(board.conditions, key=lambda name: order.get(name, len(order))):
        own = board.where(board.runs["condition"] == condition)
        present = own.runs.groupby("dataset", sort=False)["loss"].agg(frozenset)
        fullest = max(present, key=lambda losses: (len(losses), list(present).count(losses)))
        left_out = [str(name) for name, losses in present.items() if losses != fullest]
        found.append(Standing(condition, own.where(~own.runs["dataset"].isin(left_out)), left_out))
    return found


def purpose_scores(purpose: Purpose, loss: str, table: Sequence[Standing]) -> pd.DataFrame:
    """The baseline's and the loss's scores by data set and split, over the purpose's conditions."""
    parts = [
        standing.by_split(purpose.metric).reindex(columns=[BASELINE, loss])
        for standing in table
        if standing.condition in purpose.conditions
    ]
    if len(parts) < len(purpose.conditions):
        return pd.DataFrame(columns=[BASELINE, loss])
    return (sum(parts[1:], parts[0]) / len(parts)).dropna()


def all_runs(table: Sequence[Standing]) -> pd.DataFrame:
    return pd.concat([standing.board.runs for standing in table], ignore_index=True)
