"""What a sweep prints when it ends, and the tables and CD diagrams that it leaves."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from simloss.files import safe_name
from simloss.old_report.descriptions import Description
from simloss.old_report.evidence import Evidence, digest
from simloss.old_report.exhibits import exhibit
from simloss.old_report.folders import sweep_output
from simloss.old_report.formats import printable, to_terminal, wrapped_lines
from simloss.old_report.grid import fill, places
from simloss.old_report.methods import protocol_sentence
from simloss.old_report.paper import Paper
from simloss.old_report.sources import current_runs
from simloss.old_report.sweeps import own_grids
from simloss.old_report.table import Table
from simloss.old_report.verdicts import MOST_SENTENCES, SweepVerdicts, sweep_verdicts
from simloss.store.run import Cell
from simloss.store.store import Store

# These are slow, or need arrays.
_LEFT_TO_THE_REPORT = ("wins", "intervals", "curves", "tsne", "samples", "search", "reliability")


def summarise(
    results: Path,
    cells: list[Cell],
    papers: Sequence[Paper],
    *,
    experiment: str | None,
    unavailable: dict[str, str],
    tag: str | None = None,
    failed: Collection[Cell] = (),
) -> str:
    """Write the tables and diagrams of exactly these cells, and return them as terminal text.

    The `failed` cells are part of the sweep too, so that mending them rewrites the same files.
    """
    evidence = Evidence([*map(digest, current_runs(Store(results), cells))])
    unavailable = {c.dataset: unavailable[c.dataset] for c in cells if c.dataset in unavailable}
    tables = [d for paper in papers for d in paper.tables.values() if experiment in d.experiments]
    settings = {result.cell: result.facts.settings for result in evidence.results}
    chosen = _cut_down(tables, dict.fromkeys(cells, "") | settings)
    grids = [fill(description, evidence.results, unavailable) for description in chosen]
    covered = {result.cell for grid in grids for result in grid.results.values()}
    rest = {result.cell.dataset for result in evidence.results if result.cell not in covered}
    others = [r for r in evidence.results if r.cell.dataset in rest and not r.facts.study]
    grids += own_grids(others, {} if chosen else unavailable)

    views = {paper.name: paper.views for paper in papers}
    # Several tables are long enough without their second views, which the files hold.
    exhibits = [
        exhibit(g, evidence, views.get(g.description.paper), _LEFT_TO_THE_REPORT) for g in grids
    ]
    brief = len(exhibits) > 1
    exhibits += [each for paper in papers for each in paper.exhibits(evidence)]
    trained = own_grids(result for result in evidence.results if not result.facts.study)
    verdicts = sweep_verdicts(trained, f"{grids[0].description.name}_verdicts") if grids else None
    items = [item for each in exhibits for item in each.items]
    items += [replace(verdicts.table, protocol=protocol_sentence(*trained))] if verdicts else []
    output = sweep_output(results, [*cells, *failed], items, tag)
    texts: list[str] = []
    said: set[str] = set()  # a note is printed once
    for each in exhibits:
        printed = [
            i for i in each.items if isinstance(i, Table) and i.name != f"{each.name}_metrics"
        ]
        for table in printed[:1] if brief and each.part != "own" else printed:
            new_notes = [note for note in table.notes if note not in said]
            texts.append(to_terminal(replace(table, notes=new_notes)))
            # Two tables' tests may happen to read alike, and each needs its own.
            said.update(note for note in new_notes if "Friedman" not in note)

    if verdicts:
        texts.append(_spell(verdicts))
    for grid in grids:
        if grid.description.part == "own":
            output.remove_earlier(grid.description.name)

    shown = {row.dataset for grid in grids if grid.filled_rows for row in grid.rows}
    if lacking := [name for name in unavailable if name not in shown]:
        texts.append("\n".join(printable(f"{n} is unavailable: {unavailable[n]}") for n in lacking))
    if not evidence.results:
        texts.append("No run of this sweep is stored, so there is no table.")
    if output.written:
        texts.append(output.listing())
    return "\n\n".join(texts)


def _spell(verdicts: SweepVerdicts) -> str:
    table = verdicts.table
    if len(verdicts.sentences) > MOST_SENTENCES:
        return to_terminal(table)
    notes = wrapped_lines(table.notes)
    return "\n".join([printable(table.title), "", *map(printable, verdicts.sentences), "", *notes])


def _cut_down(listed: list[Description], cells: dict[Cell, str]) -> list[Description]:
    """The experiment's tables, cut down to the sweep; none if two runs claim one place."""
    protocols = dict.fromkeys(cell.protocol for cell in cells)
    fitting = [description for description in listed if description.protocol in protocols]
    for protocol in protocols:
        if not any(_uses(description, protocol) for description in fitting):
            fitting += [
                replace(d, name=f"{d.name}_{safe_name(protocol)}", protocol=protocol)
                for d in listed
                if d.protocol == listed[-1].protocol
            ]
    chosen = []
    for description in fitting:
        found = places(description, cells)
        if any(len(claimants) > 1 for claimants in found.values()):
            return []
        rows = [row for row in description.rows if any(row == r for r, _ in found)]
        columns = [column for column in description.columns if any(column == c for _, c in found)]
        if found:
            chosen.append(replace(description, rows=rows, columns=columns))
    return chosen


def _uses(description: Description, protocol: str) -> bool:
    return protocol in (description.protocol, *(column.protocol for column in description.columns))
