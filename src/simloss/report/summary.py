"""What a sweep prints when it ends, and the tables and figures that it leaves."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from simloss.files import safe_name
from simloss.report.formats import to_terminal, wrapped_lines
from simloss.report.layout import Layout
from simloss.report.loading import from_cells
from simloss.report.output import sweep_output
from simloss.report.pages import CONDITION_VIEWS, items_of
from simloss.report.paper import Paper
from simloss.report.pivot import Pivot
from simloss.report.results import Results
from simloss.report.sections import Item
from simloss.report.sweeps import Sweep, sweeps_of
from simloss.report.table import Table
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
    found = from_cells(Store(results), cells, failed)
    of_papers = _papers_tables(found, papers, experiment, unavailable)
    items: list[Item] = []
    texts: list[str] = []
    for paper, pivot in of_papers:
        own = items_of(pivot, (v for v in pivot.views if v not in _SLOW_VIEWS), paper.views)
        tables = [item for item in own if isinstance(item, Table)]
        beside = [table for table in tables if table.name.endswith("_published")]
        texts += map(to_terminal, (beside or tables)[:1])
        items += own
    for index, sweep in enumerate(sweeps_of(found)):
        if not of_papers:
            own = items_of(sweep.whole, ["by_condition", "curves"] if sweep.has_conditions else [])
            own += [item for each in sweep.conditions for item in items_of(each, CONDITION_VIEWS)]
            first = next(item for item in own if isinstance(item, Table))
            texts.append(to_terminal(replace(first.by_group()[0], notes=[], caption="")))
            items += own
        table = sweep.verdicts_table(of_papers[0][1].name if of_papers and not index else "")
        items += [table] if sweep.verdicts else []
        texts += ["\n".join(wrapped_lines(x)) for x in (_verdict_lines(sweep), [table.caption])]
    studies = [item for paper in papers for each in paper.exhibits(found) for item in each.items]
    texts += [to_terminal(item) for item in studies if isinstance(item, Table)]
    output = sweep_output(results, [*cells, *failed], [*items, *studies], tag)
    lacking = dict.fromkeys(cell.dataset for cell in cells if cell.dataset in unavailable)
    texts += wrapped_lines(f"{name} is unavailable: {unavailable[name]}" for name in lacking)
    if output.written:
        texts.append(f"Tables and figures are in {output.folder}. `simloss report` makes the page.")
    return "\n\n".join(filter(None, texts)) or "No run of this sweep is stored."


def _verdict_lines(sweep: Sweep) -> list[str]:
    judged = [each for each in sweep.verdicts if not each.is_best_rival]
    advice = [each.detail for each in judged if each.detail]
    notes = [interval_note(judged)] if judged else []
    return [*sweep.sentences, *(advice if len(advice) == 1 else []), *notes]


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
        cells, has_run = pivot.cells, pivot.cells["run"] != ""
        rows = cells["row"][has_run | cells["dataset"].isin(list(unavailable))]
        kept = cells["row"].isin(rows) & cells["column"].isin(cells["column"][has_run])
        if pivot.filled:
            found.append((paper, table.beside_published(replace(pivot, cells=cells[kept]))))
    shown = {cell.run for _, pivot in found for cell in pivot.at.values()}
    return found if all(run["run"] in shown for run in runs) else []


def _uses(table: Layout, protocol: str) -> bool:
    return protocol in (table.protocol, *(cell["protocol"] for cell in table.cells))
