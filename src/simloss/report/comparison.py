"""Ranks and tests of any table of scores, as tables and as JSON."""

import math
from dataclasses import asdict
from typing import Any

import pandas as pd

from simloss.report.figures.critical_difference import cd_picture
from simloss.report.figures.style import Picture
from simloss.report.ranking import spell_p, spell_ranking
from simloss.report.table import Entry, Table, number
from simloss.stats.estimates import estimate
from simloss.stats.pairwise import Pair, fewest_datasets, wilcoxon_holm
from simloss.stats.ranks import rank_methods


class Comparison:
    """`scores` has a row for each data set and a column for each method."""

    def __init__(
        self,
        scores: pd.DataFrame,
        name: str,
        title: str,
        *,
        higher_is_better: bool,
        alpha: float,
        margin: float | None,
        notes: list[str],
    ) -> None:
        self.name, self.title, self.margin, self.notes = name, title, margin, list(notes)
        self.higher_is_better = higher_is_better
        self.ranking = rank_methods(scores, higher_is_better=higher_is_better, alpha=alpha)
        self.scores = scores[list(self.ranking.ranks)]
        self.pairs = wilcoxon_holm(self.scores, higher_is_better=higher_is_better)
        if len(scores) < (fewest := fewest_datasets(scores.shape[1], alpha)):
            self.notes.append(
                f"With {scores.shape[1]} methods, Wilcoxon's test with Holm's correction cannot "
                f"reject on fewer than {fewest} data sets, and there are {len(scores)}. That it "
                "finds nothing is no evidence that the methods are alike."
            )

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
        rows = [
            {
                "Method": method,
                "Average rank": number(rank, ".3f"),
                "Mean": number(self.scores[method].mean(), "#.4g"),
                "Groups": self.ranking.groups_of(method),
            }
            for method, rank in self.ranking.ranks.items()
        ]
        note = f"{'Higher' if self.higher_is_better else 'Lower'} scores are better. Methods in "
        note += "one group are not told apart by Friedman's and Nemenyi's tests."
        notes = [note, spell_ranking(self.ranking)]
        return Table.of(f"{self.name}_ranks", f"Ranks: {self.title}", rows, notes=notes)

    def _pairs_table(self) -> Table:
        rows = [
            {
                "Method": pair.first,
                "Against": pair.second,
                **{x: getattr(pair, x.lower()) for x in ("Wins", "Ties", "Losses")},
                "p": Entry(spell_p(pair.p_value), fields={"": pair.p_value}),
                "p (Holm)": Entry(spell_p(pair.p_holm), fields={"": pair.p_holm}),
                "Outcome": self._outcome(pair),
            }
            for pair in self.pairs
        ]
        note = "Inconclusive does not mean equal; --margin tests for practical equivalence."
        if self.margin:
            note = f"Equivalent: the mean difference's 95% interval lies within {self.margin:g}."
        title = f"Wilcoxon's signed-rank tests: {self.title}"
        return Table.of(f"{self.name}_pairs", title, rows, notes=[note, *self.notes])
