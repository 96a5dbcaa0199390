"""The boards' pages of the report: a user's losses placed, and all the known ones."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from simloss.files import safe_name
from simloss.leaderboard import tables
from simloss.leaderboard.board import BOARDS, Board, entered, place_of
from simloss.leaderboard.pairing import labelled, pair
from simloss.leaderboard.purposes import purposes_table
from simloss.leaderboard.shipping import belonging, read_shipped
from simloss.leaderboard.standings import Standing, gains_over_baseline, in_order, standings
from simloss.report.caveats import caveats
from simloss.report.figures.style import Picture
from simloss.report.methods import paragraph
from simloss.report.names import series
from simloss.report.results import Results, grouped
from simloss.report.sections import Item, Page, Section
from simloss.report.verdicts import verdicts_table
from simloss.stats.estimates import ALPHA


def board_runs(results: Results) -> list[str]:
    """The runs that have a board's data and settings, whatever their loss."""
    return [run for board in BOARDS.values() for run in belonging(board, results)]


def pages(own: Results, labels: Mapping[str, str], *, shipped: bool) -> list[Page]:
    """A page for each board that has runs in `own` or, with `shipped`, shipped scores."""
    found = []
    for board in BOARDS.values():
        if runs := belonging(board, own):
            found.append(_own_page(board, entered(board, own.only(runs)), labels))
        elif shipped and (results := read_shipped(board)):
            found.append(field_page(board, labelled(board, results, labels)))
    return found


def field_page(board: Board, results: Results, whose: str = "ship with simloss") -> Page:
    """All losses of labelled results. Its first section covers all conditions."""
    if not (table := standings(results)):
        return Page(board.name, board.title, [])
    gains, command = gains_over_baseline(table), f"simloss run experiment={board.name}"
    items = [tables.places_table(board, board.name, table), *tables.gains_items(board, gains)]
    sections = [
        Section(board.name, "All conditions", [*items, *purposes_table(board, table)], command)
    ]
    for each in table:
        own = list(tables.condition_items(board.name, each, gains))
        sections.append(Section(own[-1].name, each.title, own, command))
    field = f"{len(in_order(table))} losses on {series((each.data for each in table), 'or')}"
    beaten = [
        f"{each.title} (most by {max(better, key=lambda verdict: verdict.gain).method})"
        for each, found in gains.items()
        if (better := [verdict for verdict in found.values() if verdict.outcome == "better"])
    ]
    finding = (
        f"Among {field}, cross-entropy is significantly beaten under {len(beaten)} of "
        f"{len(table)} conditions{': ' if beaten else ''}{series(beaten)}."
    )
    lead = f"{field}, with equal tuning on validation data. These scores {whose}."
    weaknesses = list(dict.fromkeys(text for each in table for text in each.caveats))
    return Page(board.name, board.title, sections, lead, [finding], weaknesses, _picture(items))


def placed_page(board: Board, results: Results, labels: Iterable[str]) -> Page:
    """These losses of labelled results, each among the rivals that stand where it was trained.

    Those with the same conditions and data sets share a section, which opens with their places.
    """
    runs = list(results.records.values())
    own_runs = grouped(runs, lambda run: run["label"])
    groups = grouped(dict.fromkeys(labels), lambda label: frozenset(map(place_of, own_runs[label])))
    sections, findings, taken = [], [], {f"{board.name}_{each}" for each in board.conditions}
    for places, group in groups.items():
        shown = (run for run in runs if run["is_rival"] or run["label"] in group)
        if not (table := standings(results, (run for run in shown if place_of(run) in places))):
            continue
        losses = dict.fromkeys(own_runs[label][0]["loss"] for label in group)
        name = f"{board.name}_{safe_name('_'.join(list(losses)[:3]))}"
        name += f"_{len(taken)}" if name in taken else ""
        taken.add(name)
        verdicts = [v for x in table for v in x.verdicts(group, ALPHA / len(table), rivals=True)]
        items: list[Item] = [tables.places_table(board, name, table, group)]
        if verdicts:
            title = f"{board.title}: verdicts"
            items += [verdicts_table(f"{name}_verdicts", title, verdicts, items[0].caption)]
        items += [item for x in table for item in tables.condition_items(name, x, {}, group)]
        title = f"{series(group)} among the known losses"
        sections.append(Section(name, title, items, methods=_methods(table, group)))
        findings += [_spell_place(each, label) for label in group for each in table]
        findings += [verdict.sentence for verdict in verdicts]
    return Page(board.name, board.title, sections, findings=findings)


def _own_page(board: Board, own: Results, labels: Mapping[str, str]) -> Page:
    """The user's losses come first. A rerun of all that ships takes its place."""
    shipped = read_shipped(board)
    paired, notes = pair(board, own, shipped)
    results = labelled(board, paired, labels)
    newcomers = (run["label"] for run in results.records.values() if not run["is_rival"])
    placed = placed_page(board, results, newcomers)
    rivals = [key for key, run in own.records.items() if run["is_rival"]]
    if shipped and len(rivals) < len(shipped.runs):
        field = field_page(board, labelled(board, shipped, labels))
    else:
        field = field_page(board, results.only(rivals), "are your own runs")
    return replace(
        field,
        sections=[*placed.sections, *field.sections],
        lead=" ".join([field.lead, *notes]).strip(),
        findings=placed.findings or field.findings,
        caveats=caveats(list(own.records.values())),
        picture=_picture(placed.items) or field.picture,
        is_own=True,
    )


def _methods(table: list[Standing], labels: list[str]) -> str:
    """Of these losses and the baseline. With several conditions, it says which had what."""
    runs = []
    for each in table:
        under = f" under {each.title}" if len(table) > 1 else ""
        own = (run for run in each.records if run["label"] in (each.baseline, *labels))
        runs += [run | {"label": run["label"] + under} for run in own]
    return paragraph(runs)


def _picture(items: Iterable[Item]) -> Picture | None:
    return next((item for item in items if isinstance(item, Picture)), None)


def _spell_place(standing: Standing, label: str) -> str:
    places, (first, last) = standing.places, standing.groups[label]
    group = f", and is not told apart from places {first} to {last}" if first < last else ""
    return (
        f"{standing.title}: {label} has place {places[label]} of {len(places)} by "
        f"{tables.ranked_by([standing])} on {standing.data}{group}."
    )
