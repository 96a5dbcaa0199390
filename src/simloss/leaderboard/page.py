"""The leaderboard's part of the report."""

from collections.abc import Iterable, Mapping, Sequence

from simloss.leaderboard import figures, tables
from simloss.leaderboard.board import Board, board_of, read_board
from simloss.leaderboard.experiment import runs_set_up_as
from simloss.leaderboard.field import BASELINE
from simloss.leaderboard.pairing import has_whole_field, pair, pairing_notes
from simloss.leaderboard.placing import Placing, newcomers, ordinal, placings
from simloss.leaderboard.standings import Standing, all_runs, standings
from simloss.old_report.exhibits import Exhibit, Part
from simloss.old_report.figures.style import Picture
from simloss.old_report.names import listed, series
from simloss.old_report.sources import stale_notes
from simloss.old_report.table import Table
from simloss.store.run import Run
from simloss.store.store import Store
from simloss.sweep.staleness import Staleness
from simloss.text import counted

NAME = "leaderboard"
_TITLE = "The leaderboard"
_COMMAND = "simloss run experiment=leaderboard"
_CONDITIONS = {
    "clean": "clean data",
    "noise20": "20% wrong labels",
    "noise40": "40% wrong labels",
    "pair30": "confused classes",
    "longtail": "rare classes",
    "few": "few rows",
}


def shipped_part(labels: Mapping[str, str]) -> Part:
    shipped = read_board()
    table = standings(shipped.labelled(labels))
    lead = f"{introduction(table)} These are the scores that ship with simloss."
    return Part(
        NAME, _TITLE, field_exhibits(table), lead, [_headline(table)], names=_names(shipped)
    )


def leaderboard_runs(runs: Iterable[Run]) -> list[Run]:
    """Those with a shipped condition's set-up and a shipped data set, whatever their loss."""
    capped = [run for run in runs if "protocol.max_train_rows" in run.cell.variant]
    if not capped:
        return []
    shipped = read_board().runs
    return runs_set_up_as(shipped["setup"], shipped["dataset"], capped)


def own_part(store: Store, runs: Iterable[Run], labels: Mapping[str, str]) -> Part | None:
    """The reader's losses among the shipped ones, or among their own rerun of the field."""
    if not (found := leaderboard_runs(runs)):
        return None
    own, shipped = board_of(store, found), read_board()
    pairing = pair(own, shipped, labels)
    rerun = has_whole_field(own, shipped)
    field = pairing.board.where(pairing.board.runs["loss"].isin(shipped.runs["loss"]))
    table = standings(field if rerun else shipped.labelled(labels))
    placed = placings(pairing, newcomers(pairing))
    whose = "your rerun" if rerun else "the scores that ship with simloss"
    stale = stale_notes(map(Staleness(store).reason, found), "the leaderboard")
    notes = [f"The known losses' are {whose}.", *pairing_notes(pairing), *stale]
    return Part(
        NAME,
        _TITLE,
        [*map(_placing_exhibit, placed), *field_exhibits(table)],
        " ".join([introduction(table), *notes]),
        [*stale, *(f"Leaderboard, {line}" for each in placed for line in each.places)],
        frozenset(run.cell for run in found),
        _names(shipped) | _names(own) | _names(pairing.board),
    )


def field_exhibits(table: Sequence[Standing]) -> list[Exhibit]:
    gains = tables.gains_over_baseline(table)
    gains_map, overview = figures.gains_picture(f"{NAME}_map", table, gains), overview_tables(table)
    exhibits = [_exhibit(NAME, "All conditions", "make leaderboard", gains_map, *overview)]
    for each in table:
        name, command = f"{NAME}_{each.condition}", f"{_COMMAND} condition={each.condition}"
        diagrams, scores = figures.cd_pictures(NAME, each), tables.scores_table(name, each, gains)
        exhibits.append(_exhibit(name, f"Under {each.condition}", command, *diagrams, scores))
    return exhibits


def introduction(table: Sequence[Standing]) -> str:
    runs = all_runs(table)
    return (
        f"{runs['loss'].nunique()} losses under {counted(len(table), 'condition')} on "
        f"{_tables(table)}. Each chose among "
        f"{runs['candidates'].iloc[0]} values of one setting on validation data. The set-up was "
        f"fixed beforehand, and is small so that two cores can run it. {tables.method(table)} "
        "Ranks have the Friedman and Nemenyi tests, and gains paired t intervals over the tables, "
        "with Bonferroni's correction."
    )


def overview_tables(table: Sequence[Standing]) -> list[Table]:
    found = [
        tables.ranks_table(NAME, table),
        tables.gains_table(f"{NAME}_gains", table, tables.gains_over_baseline(table)),
        tables.purposes_table(f"{NAME}_purposes", table),
    ]
    return [each for each in found if each.rows]


def findings(table: Sequence[Standing]) -> list[str]:
    """One sentence: who leads and who beats the baseline under each condition."""
    gains, parts = tables.gains_over_baseline(table), []
    for each in table:
        labels, places = each.board.labels, each.places
        better = [labels[x] for x, v in gains[each.condition].items() if v.outcome == "better"]
        beaten = f"significantly beaten by {listed(better, 8) or 'none'}"
        parts.append(
            f"under {each.condition}, {labels[places.index[0]]} leads and CE is "
            f"{ordinal(places[BASELINE])}, {beaten}"
        )
    count = all_runs(table)["loss"].nunique()
    return [f"Among the leaderboard's {count} losses on {_tables(table)}, {'; '.join(parts)}."]


def _headline(table: Sequence[Standing]) -> str:
    """For a reader who knows neither the conditions' names nor the losses."""
    gains, beaten, unbeaten = tables.gains_over_baseline(table), [], []
    for each in table:
        words = _CONDITIONS.get(each.condition, each.condition)
        better = {x: v.gain.mean for x, v in gains[each.condition].items() if v.outcome == "better"}
        if better:
            most = each.board.labels[max(better, key=lambda loss: better[loss])]
            beaten.append(f"{words} (most by {most})")
        else:
            unbeaten.append(words)
    verdict = f"not significantly beaten with {series(unbeaten, 'or')}" if unbeaten else ""
    if beaten:
        verdict = f"significantly beaten with {series(beaten, 'and')}"
        verdict += f", but not with {series(unbeaten, 'or')}" if unbeaten else ""
    count = all_runs(table)["loss"].nunique()
    return (
        f"Among {count} losses with equal tuning on {_tables(table)}, cross-entropy is {verdict}."
    )


def _tables(table: Sequence[Standing]) -> str:
    fewest, most = (pick(len(each.datasets) for each in table) for pick in (min, max))
    return f"{fewest} to " * (fewest < most) + counted(most, "table")


def _names(board: Board) -> frozenset[str]:
    return frozenset([*board.runs["loss"], *board.runs["label"], *board.runs["dataset"]])


def _placing_exhibit(placing: Placing) -> Exhibit:
    return _exhibit(placing.name, placing.title, f"{_COMMAND} loss=NAME", *placing.items)


def _exhibit(name: str, title: str, command: str, *items: Table | Picture) -> Exhibit:
    return Exhibit(name, title, NAME, "fair", "", command, list(items))
