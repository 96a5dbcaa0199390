"""A user's losses among the known ones: their places, verdicts and figures."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from simloss.files import safe_name
from simloss.leaderboard import figures, tables
from simloss.leaderboard.board import PLACE, Board
from simloss.leaderboard.field import BASELINE, FIELD
from simloss.leaderboard.pairing import Pairing
from simloss.leaderboard.standings import Standing, standings
from simloss.old_report.figures.style import Picture
from simloss.old_report.names import listed, metric_in_text
from simloss.old_report.table import Table
from simloss.old_report.verdicts import spell_verdict, verdicts_table
from simloss.text import counted

_SUFFIXES = {1: "st", 2: "nd", 3: "rd"}


@dataclass(frozen=True)
class Placing:
    """Of losses that were trained on the same conditions and data sets."""

    name: str  # the stem of its files
    title: str
    places: list[str]  # sentences
    verdicts: list[str]
    ranks_table: Table
    verdicts_table: Table
    scores_tables: list[Table]
    pictures: list[Picture]

    @property
    def items(self) -> list[Table | Picture]:
        return [self.verdicts_table, self.ranks_table, *self.pictures, *self.scores_tables]


def newcomers(pairing: Pairing) -> list[str]:
    return [loss for loss in pairing.own_losses if loss not in FIELD]


def placings(pairing: Pairing, losses: Sequence[str]) -> list[Placing]:
    """Where the rivals' scores are lacking, a loss is placed apart, among what was trained."""
    runs = pairing.board.runs
    places = pd.MultiIndex.from_frame(runs[PLACE])
    groups = defaultdict(list)
    for loss in losses:
        groups[frozenset(places[runs["loss"] == loss])].append(loss)
    alone = places.isin(list(pairing.lacking_rivals))
    found = []
    for ran, group in groups.items():
        shown = places.isin(ran) & runs["loss"].isin([*FIELD, *group])
        name = f"leaderboard_{safe_name('_'.join(group))}"
        parts = {name: shown & ~alone, f"{name}_unpaired": shown & alone}
        families = sum(runs.loc[kept, "condition"].nunique() for kept in parts.values())
        found += [
            _placing(stem, pairing.board.where(kept), group, families)
            for stem, kept in parts.items()
            if kept.any()
        ]
    return found


def _placing(name: str, board: Board, losses: list[str], families: int) -> Placing:
    table, labels = standings(board), board.labels
    judged = {
        each.condition: [
            replace(verdict, method=labels[verdict.method], against=labels[verdict.against])
            for verdict in each.verdicts([x for x in losses if x != BASELINE], families)
        ]
        for each in table
    }
    title = "Leaderboard: verdicts"
    verdicts = verdicts_table(f"{name}_verdicts", title, judged, tables.caveats(table))
    return Placing(
        name,
        f"{listed(labels[loss] for loss in losses)} on the leaderboard",
        [_spell_place(each, loss) for loss in losses for each in table],
        [f"{where}: {spell_verdict(each)}" for where, found in judged.items() for each in found],
        tables.ranks_table(name, table, marked=losses),
        replace(verdicts, protocol=tables.method(table)),
        [tables.scores_table(f"{name}_{safe_name(each.condition)}", each) for each in table],
        [picture for each in table for picture in figures.cd_pictures(name, each, losses)],
    )


def _spell_place(standing: Standing, loss: str) -> str:
    places, labels = standing.places, standing.board.labels
    several = counted(len(standing.datasets), "data set")
    where = several if len(standing.datasets) > 1 else standing.datasets[0]
    beside_baseline = BASELINE in places and loss != BASELINE
    return (
        f"{standing.condition}: {labels[loss]} is {ordinal(places[loss])} of {len(places)} by "
        f"{metric_in_text(standing.metric)} on {where}"
        + (f"; CE is {ordinal(places[BASELINE])}." if beside_baseline else ".")
    )


def ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number % 100 < 14 else _SUFFIXES.get(number % 10, 'th')}"
