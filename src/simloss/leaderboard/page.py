"""The boards' pages of the report: a user's losses placed, and all the known ones."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from simloss.files import safe_name
from simloss.leaderboard import figures, tables
from simloss.leaderboard.board import BOARDS, Board, entered, place_of
from simloss.leaderboard.pairing import labelled, pair
from simloss.leaderboard.purposes import purposes_table
from simloss.leaderboard.shipping import belonging, read_shipped
from simloss.leaderboard.standings import Gains, Standing, gains_over_baseline, standings
from simloss.report.caveats import caveats
from simloss.report.figures.style import Picture
from simloss.report.methods import paragraph
from simloss.report.names import metric_in_text, series
from simloss.report.results import Results
from simloss.report.sections import Item, Page, Section
from simloss.report.table import Table
from simloss.report.verdicts import Verdict, verdicts_table
from simloss.stats.estimates import ALPHA

_SUFFIXES = {1: "st", 2: "nd", 3: "rd"}


@dataclass(frozen=True)
class Placing:
    """Of losses that were trained under the same conditions, on the same data sets."""

    section: Section
    table: Table
    places: list[str]  # sentences
    verdicts: list[Verdict]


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
    table = standings(results)
    gains, caption = gains_over_baseline(table), tables.caption(table)
    purposes = f"{board.name}_purposes", f"{board.title}: does each loss do what it was made for?"
    overview = [
        tables.places_table(board, board.name, table, caption),
        tables.gains_table(board, gains, caption),
        purposes_table(*purposes, table, caption),
    ]
    pictures = [figures.gains_picture(board, gains, caption)] if any(gains.values()) else []
    command = f"simloss run experiment={board.name}"
    items: list[Item] = [*pictures, *(each for each in overview if each.rows)]
    sections = [Section(board.name, "All conditions", items, command)]
    for each in table:
        name, first = f"{board.name}_{safe_name(each.name)}", each.finished[0]
        scores = tables.scores_table(board, name, each, gains)
        items = [*figures.cd_pictures(board, board.name, each), scores]
        sections.append(
            Section(name, each.title, items, f"{command} condition={first['condition']}")
        )
    lead = (
        f"{_field(table)}, with the model {table[0].finished[0]['model']} and equal tuning on "
        f"validation data. These scores {whose}."
    )
    weaknesses, picture = tables.weaknesses(table), next(iter(pictures), None)
    return Page(board.name, board.title, sections, lead, [_headline(gains)], weaknesses, picture)


def placings(board: Board, results: Results, labels: Collection[str]) -> list[Placing]:
    """These losses of labelled results, each among the rivals that stand where it was trained."""
    runs, groups = list(results.records.values()), defaultdict(list)
    for label in labels:
        groups[frozenset(place_of(run) for run in runs if run["label"] == label)].append(label)
    found: list[Placing] = []
    for places, group in groups.items():
        shown = [run for run in runs if run["is_rival"] or run["label"] in group]
        losses = dict.fromkeys(run["loss"] for run in runs if run["label"] in group)
        name = f"{board.name}_{safe_name('_'.join(list(losses)[:3]))}"
        taken = {board.name, *(f"{board.name}_{each}" for each in board.conditions)}
        if name in taken | {each.section.name for each in found}:
            name += f"_{len(found) + 1}"
        if table := standings(results, (run for run in shown if place_of(run) in places)):
            found.append(_placing(board, name, table, group))
    return found


def _placing(board: Board, name: str, table: list[Standing], labels: list[str]) -> Placing:
    caption = tables.caption(table)
    verdicts = [v for each in table for v in each.verdicts(labels, ALPHA / len(table), rivals=True)]
    judged = verdicts_table(f"{name}_verdicts", f"{board.title}: verdicts", verdicts, caption)
    places = tables.places_table(board, name, table, caption, labels)
    items: list[Item] = [
        *([judged] if verdicts else []),
        places,
        *(picture for each in table for picture in figures.cd_pictures(board, name, each, labels)),
        *(tables.scores_table(board, f"{name}_{safe_name(each.name)}", each) for each in table),
    ]
    shown = {table[0].baseline, *labels}
    others = (
        f"The conditions were {series(each.title for each in table)}, and this describes the first."
    )
    own = [run for run in table[0].records if run["label"] in shown]
    methods = paragraph(own, others if len(table) > 1 else "")
    command = f"simloss run experiment={board.name} loss=NAME"
    section = Section(name, f"{series(labels)} among the known losses", items, command, methods)
    sentences = [_spell_place(each, label) for label in labels for each in table]
    return Placing(section, places, sentences, verdicts)


def _own_page(board: Board, own: Results, labels: Mapping[str, str]) -> Page:
    """The user's losses come first. A rerun of all that ships takes its place."""
    shipped = read_shipped(board)
    pairing = pair(board, own, shipped)
    results = labelled(board, pairing.results, labels)
    newcomers = dict.fromkeys(
        run["label"] for run in results.records.values() if not run["is_rival"]
    )
    placed = placings(board, results, newcomers)
    rivals = [key for key, run in own.records.items() if run["is_rival"]]
    page = Page(board.name, board.title, [])
    if shipped and not _cells(shipped) <= _cells(own.only(rivals)):
        page = field_page(board, labelled(board, shipped, labels))
    elif standings(rerun := results.only(rivals)):
        page = field_page(board, rerun, "are your own runs")
    sections = [each.section for each in placed]
    pictures = (item for each in sections for item in each.items if isinstance(item, Picture))
    verdicts = [verdict for each in placed for verdict in each.verdicts]
    return replace(
        page,
        sections=[*sections, *page.sections],
        lead=" ".join([page.lead, *pairing.notes]).strip(),
        findings=[
            *(sentence for each in placed for sentence in each.places),
            *(verdict.sentence for verdict in verdicts if not verdict.is_best_rival),
        ]
        or page.findings,
        caveats=caveats(list(own.records.values())),
        picture=next(pictures, page.picture),
        is_own=True,
    )


def _cells(results: Results) -> set[object]:
    return {(place_of(run), run["loss"]) for run in results.records.values()}


def _field(table: Sequence[Standing]) -> str:
    count = len({label for each in table for label in each.places})
    return f"{count} losses on {series((each.data for each in table), 'or')}"


def _headline(gains: Gains) -> str:
    beaten, unbeaten = [], []
    for each, found in gains.items():
        words = each.under.removeprefix("under ")
        if better := {label: v.gain for label, v in found.items() if v.outcome == "better"}:
            beaten.append(f"{words} (most by {max(better, key=better.__getitem__)})")
        else:
            unbeaten.append(words)
    if not beaten:
        return f"Of {_field(list(gains))}, none is significantly better than cross-entropy."
    rest = f", but not under {series(unbeaten, 'or')}" if unbeaten else ""
    return (
        f"Among {_field(list(gains))}, cross-entropy is significantly beaten under "
        f"{series(beaten)}{rest}."
    )


def _spell_place(standing: Standing, label: str) -> str:
    places, baseline = standing.places, standing.baseline
    first, last = standing.groups[label]
    group = f", and not told apart from places {first} to {last}" if first < last else ""
    beside = f"; {baseline} is {_ordinal(places[baseline])}" if baseline not in ("", label) else ""
    return (
        f"{standing.title}: {label} is {_ordinal(places[label])} of {len(places)} by "
        f"{metric_in_text(standing.metric)} on {standing.data}{group}{beside}."
    )


def _ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number % 100 < 14 else _SUFFIXES.get(number % 10, 'th')}"
