"""What a sweep prints when it ends, and the tables and figures that it leaves."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from simloss.files import safe_name
from simloss.report import methods, tables
from simloss.report.folders import sweep_output
from simloss.report.formats import fits_terminal, printable, to_terminal, wrapped_lines
from simloss.report.layout import Layout
from simloss.report.loading import from_cells
from simloss.report.numbers import in_percent
from simloss.report.pages import CONDITION_VIEWS, items_of
from simloss.report.paper import Paper
from simloss.report.pivot import Pivot
from simloss.report.results import Results, cell_of
from simloss.report.sections import Item
from simloss.report.sweeps import Sweep, sweeps_of
from simloss.report.table import Column, Entry, Table, number
from simloss.report.verdicts import interval_note
from simloss.store.run import Cell
from simloss.store.store import Store

_SLOW_VIEWS = {"wins", "intervals", "curves", "tsne", "samples", "search", "reliability"}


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
    """Write the tables and figures of exactly these cells, and return the terminal's text."""
    found = from_cells(Store(results), [*cells, *failed])
    # A cell that failed before it could record that may still hold a run of older code.
    found = found.only(
        key for key, run in found.records.items() if run["failure"] or cell_of(run) not in failed
    )
    sweeps = sweeps_of(found)
    of_papers = _papers_tables(found, papers, experiment, unavailable)
    items: list[Item] = []
    texts = []
    for paper, pivot in of_papers:
        own = items_of(pivot, (v for v in pivot.views if v not in _SLOW_VIEWS), paper.views)
        printed = [item for item in own if isinstance(item, Table)]
        beside = [table for table in printed if table.name.endswith("_published")]
        texts += [to_terminal(table) for table in (beside or printed)[:1]]
        items += own
    for index, sweep in enumerate(sweeps):
        if not of_papers:
            items += [item for each in sweep.conditions for item in items_of(each, CONDITION_VIEWS)]
            items += items_of(
                sweep.whole, ["by_condition", "curves"] if sweep.has_conditions else []
            )
            texts.append(to_terminal(_overview(sweep)))
        if sweep.verdicts:
            items.append(
                sweep.verdicts_table(of_papers[0][1].name if of_papers and not index else "")
            )
        texts.append("\n".join(wrapped_lines(_verdict_lines(sweep))))
    for paper in papers:
        studies = [item for section in paper.exhibits(found) for item in section.items]
        texts += [to_terminal(item) for item in studies if isinstance(item, Table)]
        items += studies
    output = sweep_output(results, [*cells, *failed], items, tag)
    for pivot in (pivot for sweep in sweeps for pivot in sweep.conditions if not of_papers):
        output.remove_earlier(pivot.name)
    lacking = dict.fromkeys(cell.dataset for cell in cells if cell.dataset in unavailable)
    texts.append("\n".join(printable(f"{n} is unavailable: {unavailable[n]}") for n in lacking))
    if output.written:
        texts.append(f"Tables and figures are in {output.folder}. `simloss report` makes the page.")
    else:
        texts.append("No run of this sweep is stored, so there is no table.")
    return "\n\n".join(filter(None, texts))


def _verdict_lines(sweep: Sweep) -> list[str]:
    against_baseline = [each for each in sweep.verdicts if not each.is_best_rival]
    notes = [methods.protocol_sentence(sweep.whole.runs), *sweep.caveats]
    if against_baseline:
        notes.append(interval_note(against_baseline))
    advice = [each.detail for each in against_baseline if each.detail]
    return [*sweep.sentences, *(advice if len(advice) == 1 else []), "", *notes][
        not sweep.verdicts :
    ]


def _papers_tables(
    results: Results, papers: Sequence[Paper], experiment: str | None, unavailable: Collection[str]
) -> list[tuple[Paper, Pivot]]:
    """The experiment's tables, cut down to the sweep; none unless they hold all of its runs."""
    listed = [(p, t) for p in papers for t in p.tables.values() if experiment in t.experiments]
    runs = [run for run in results.records.values() if run["splits"] and not run["study"]]
    protocols = dict.fromkeys(run["protocol"] for run in runs)
    fitting = [(paper, table) for paper, table in listed if table.protocol in protocols]
    for protocol in protocols:
        if not any(_uses(table, protocol) for _, table in fitting):
            fitting += [
                (paper, replace(table.under(protocol), name=f"{table.name}_{safe_name(protocol)}"))
                for paper, table in listed
                if table.protocol == listed[-1][1].protocol
            ]
    found = []
    for paper, table in fitting:
        pivot = table.fill(results)
        cells = pivot.at.values()
        rows = {cell.row for cell in cells if cell.run or cell.dataset in unavailable}
        columns = {cell.column for cell in cells if cell.run}
        pivot = pivot.where(cell.row in rows and cell.column in columns for cell in cells)
        if pivot.filled:
            found.append((paper, table.beside_published(pivot)))
    shown = {cell.run for _, pivot in found for cell in pivot.at.values()}
    return found if all(run["run"] in shown for run in runs) else []


def _uses(table: Layout, protocol: str) -> bool:
    return protocol in (table.protocol, *(cell["protocol"] for cell in table.cells))


def _overview(sweep: Sweep) -> Table:
    """The fullest table of the first metric that fits the terminal."""
    shapes = list(_shapes(sweep))
    return next(filter(fits_terminal, shapes), shapes[-1])


def _shapes(sweep: Sweep) -> Iterator[Table]:
    pivot = sweep.whole
    metric, best = pivot.results.measure(pivot.metrics[0]), pivot.best(pivot.metrics[0])
    unit = " (%)" if in_percent(metric) else ""
    title = f"{metric.label}{unit}: {pivot.title} {pivot.setting}"
    one_dataset = len({row.data for row in pivot.rows}) == 1 and len(sweep.conditions) > 1
    names = [(r.condition if one_dataset else r.row) + pivot.row_marks[r.row] for r in pivot.rows]
    labels = [column.column for column in pivot.columns]
    entries = [
        [tables.score(pivot, cell, metric.name, best, percent=True) for cell in cells]
        for cells in pivot.by_row.values()
    ]

    def table(corner: str, rows: list[str], columns: list[str], body: list[list[Entry]]) -> Table:
        lines = [[Entry(name), *line] for name, line in zip(rows, body, strict=True)]
        return Table("", title, [Column(corner, left=True), *map(Column, columns)], lines)

    if one_dataset:
        title = f"{metric.label}{unit} on {pivot.rows[0].data}: {pivot.title} {pivot.setting}"
    for body in (entries, [[replace(entry, detail="") for entry in line] for line in entries]):
        yield table("Loss", labels, names, [list(line) for line in zip(*body, strict=True)])
        yield table("Data set", names, labels, body)
    title = f"Average rank by {metric.label}, where 1 is best: {pivot.title} {pivot.setting}"
    ranks = [tables.average_ranks(each, metric.name) for each in sweep.conditions]
    labels = [column.column for column in pivot.contenders]
    body = [[number(each.get(label), ".2f") for each in ranks] for label in labels]
    if any(ranks):
        yield table("Loss", labels, [each.rows[0].condition for each in sweep.conditions], body)
