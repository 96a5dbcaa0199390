"""Ranks and tests of any table of scores, as tables and as JSON."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from simloss.report.figures.critical_difference import cd_picture
from simloss.report.figures.style import Picture
from simloss.report.ranking import spell_p, spell_ranking
from simloss.report.table import Column, Entry, Table, number
from simloss.stats.estimates import estimate
from simloss.stats.pairwise import Pair, fewest_datasets, wilcoxon_holm
from simloss.stats.ranks import Ranking, rank_methods


@dataclass(frozen=True)
class Comparison:
    name: str
    title: str
    scores: pd.DataFrame  # data sets x methods, the best method first
    higher_is_better: bool
    margin: float | None
    ranking: Ranking
    pairs: list[Pair]
    notes: list[str]

    @classmethod
    def of(
        cls,
        scores: pd.DataFrame,
        name: str,
        title: str,
        *,
        higher_is_better: bool,
        alpha: float,
        margin: float | None,
        notes: list[str],
    ) -> "Comparison":
        ranking = rank_methods(scores, higher_is_better=higher_is_better, alpha=alpha)
        scores = scores[list(ranking.ranks)]
        pairs = wilcoxon_holm(scores, higher_is_better=higher_is_better)
        if len(scores) < (fewest := fewest_datasets(scores.shape[1], alpha)):
            weak = (
                f"With {scores.shape[1]} methods, Wilcoxon's test with Holm's correction cannot "
                f"reject on fewer than {fewest} data sets, and there are {len(scores)}. That it "
                "finds nothing is no evidence that the methods are alike."
            )
            notes = [*notes, weak]
        return cls(name, title, scores, higher_is_better, margin, ranking, pairs, notes)

    def as_json(self) -> dict[str, Any]:
        f = self.ranking.iman_davenport_f
        return asdict(self.ranking) | {
            "iman_davenport_f": f if math.isfinite(f) else None,  # JSON has no infinity
            "higher_is_better": self.higher_is_better,
            "pairs": [asdict(pair) | {"outcome": self._outcome(pair)} for pair in self.pairs],
            "notes": self.notes,
        }

    def tables(self) -> list[Table]:
        return [self._ranks_table(), self._pairs_table()]

    def picture(self) -> Picture:
        losses = {name: name for name in self.ranking.ranks}
        return cd_picture(f"{self.name}_cd", self.title, self.ranking, self.title, losses)

    def _outcome(self, pair: Pair) -> str:
        gains = self.scores[pair.first] - self.scores[pair.second]
        if self.margin and estimate(gains).outcome(self.margin) == "equivalent":
            return "equivalent"
        return "different" if pair.p_holm < self.ranking.alpha else "inconclusive"

    def _ranks_table(self) -> Table:
        ranking = self.ranking
        rows = [
            [
                Entry(method),
                number(rank, ".3f"),
                number(float(np.mean(self.scores[method])), "#.4g"),
                Entry(ranking.groups_of(method)),
            ]
            for method, rank in ranking.ranks.items()
        ]
        columns = [
            Column("Method", left=True),
            Column("Average rank"),
            Column("Mean"),
            Column("Groups", left=True),
        ]
        groups = "Methods in one group are not told apart by Nemenyi's test."
        if ranking.p_value >= ranking.alpha:
            groups = "Friedman's test finds no difference, so all methods form one group."
        direction = f"{'Higher' if self.higher_is_better else 'Lower'} scores are better."
        notes = [f"{direction} {groups}", spell_ranking(ranking)]
        return Table(f"{self.name}_ranks", f"Ranks: {self.title}", columns, rows, notes=notes)

    def _pairs_table(self) -> Table:
        rows = [
            [
                Entry(pair.first),
                Entry(pair.second),
                *(Entry(str(count)) for count in (pair.wins, pair.ties, pair.losses)),
                *(Entry(spell_p(p), fields={"": p}) for p in (pair.p_value, pair.p_holm)),
                Entry(self._outcome(pair)),
            ]
            for pair in self.pairs
        ]
        columns = [
            *(Column(label, left=True) for label in ("Method", "Against")),
            *map(Column, ("Wins", "Ties", "Losses", "p", "p (Holm)")),
            Column("Outcome", left=True),
        ]
        note = "Inconclusive does not mean equal; --margin tests for practical equivalence."
        if self.margin:
            note = f"Equivalent: the mean difference's 95% interval lies within {self.margin:g}."
        title = f"Wilcoxon's signed-rank tests: {self.title}"
        return Table(f"{self.name}_pairs", title, columns, rows, notes=[note, *self.notes])
