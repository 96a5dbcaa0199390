"""A whole report: which pages it has, and writing it or the items that are asked for."""

import fnmatch
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from simloss.errors import ConfigError, suggest
from simloss.report import agreement
from simloss.report.arrangement import Arrangement
from simloss.report.claims import claims_table
from simloss.report.figures.style import DPI
from simloss.report.formats import TEMPLATES, markdown_text, printable, to_csv, to_html
from simloss.report.layout import whatever_its_size
from simloss.report.names import STANDARD_LOSSES
from simloss.report.output import Output
from simloss.report.pages import paper_page, sweep_page
from simloss.report.paper import Assessment, Paper, assess
from simloss.report.results import Record, Results
from simloss.report.sections import Item, Page
from simloss.report.sweeps import Sweep, sweeps_of
from simloss.report.table import Table

METHODS = "methods"
_SCREEN_DPI = 110


@dataclass(frozen=True)
class Report:
    pages: list[Page]
    papers: list[Assessment]
    is_reference: bool
    selection: str  # how its runs were chosen; empty for all

    @property
    def items(self) -> list[Item]:
        """Those of the pages, and two tables that gather all papers."""
        found = [item for page in self.pages for item in page.items]
        if self.papers:
            tables = [table for each in self.papers for table in each.tables.values()]
            judgements = [judgement for each in self.papers for judgement in each.judgements]
            found.append(agreement.agreement_table("agreement", tables))
            found.append(claims_table("verdicts", judgements))
        return found

    @property
    def methods(self) -> list[str]:
        """The paragraphs of the reader's own pages, or else of the papers'."""
        pages = [page for page in self.pages if page.is_own] or self.pages
        return [*dict.fromkeys(s.methods for page in pages for s in page.sections if s.methods)]

    @property
    def findings(self) -> list[str]:
        """What the front page says, with what weakens it."""
        return [line for page in self.pages for line in (*page.findings, *page.caveats)]


def assemble(
    results: Results,
    papers: Sequence[Paper],
    *,
    arrangement: Arrangement | None = None,
    boards: Sequence[Page] = (),
    is_reference: bool = False,
    selection: str = "",
    wanted: Callable[[str], bool] = lambda _: True,
) -> Report:
    """A reference shows every paper, and a reader's report those that they ran some of."""
    arrangement = arrangement or Arrangement()
    assessed = [assess(paper, results) for paper in papers]
    shown = [each for each in assessed if is_reference or _was_run(each, results)]
    shown.sort(key=lambda each: -sum(len(table.filled) for table in each.tables.values()))
    sweeps = sweeps_of(results if selection else results.only(_own_runs(results, shown)))
    pivots = [table for each in shown for table in each.tables.values() if table.filled]
    pivots += [pivot for sweep in sweeps for pivot in (sweep.whole, *sweep.conditions)]
    arrangement.check(pivots, labels_elsewhere=bool(boards))
    own = [
        sweep_page(Sweep(arrangement.applied(s.whole), [*map(arrangement.applied, s.conditions)]))
        for s in (sweeps if wanted("sweep") else ())
    ]
    of_papers = [paper_page(each, results, arrangement, wanted) for each in shown]
    if is_reference:
        pages = [*of_papers, *boards, *(replace(page, is_own=False) for page in own)]
    else:
        pages = sorted([*own, *boards, *of_papers], key=lambda page: not page.is_own)
    return Report(pages, shown, is_reference, selection)


def _was_run(found: Assessment, results: Results) -> bool:
    """Runs under `fair` may stand in a paper's tables by chance, so they need a whole row."""
    paper = found.paper
    for table in found.pivots:
        if table.protocol != paper.protocol:
            rows = ([c for c in cells if not c.control] for cells in table.by_row.values())
            if any(all(cell.run and not cell.changed for cell in row) for row in rows):
                return True
        elif any(paper.protocol != "fair" or c.loss not in STANDARD_LOSSES for c in table.filled):
            return True
    return any(section.items for section in paper.exhibits(results))


def _own_runs(results: Results, papers: Sequence[Assessment]) -> list[str]:
    """The runs that are not the papers', with the runs that they can be compared with."""

    def set_up(run: Record) -> tuple[str, ...]:
        return run["dataset"], run["model"], run["protocol"], run["budget"]

    tables = [table for each in papers for table in each.pivots]
    theirs = {
        whatever_its_size(results[cell.run])
        for table in tables
        for cell in table.at.values()
        if cell.run and (cell.counts or not cell.changed)
    }
    runs = [run for run in results.records.values() if run["splits"] or run["failure"]]
    own = {set_up(run) for run in runs if not run["study"] and whatever_its_size(run) not in theirs}
    return [run["run"] for run in runs if set_up(run) in own]


def write_report(report: Report, output: Output) -> None:
    for item in report.items:
        output.write(item)
    if report.methods:
        output.methods(report.methods)
    if report.papers:
        tables = [table for each in report.papers for table in each.tables.values()]
        output.text("tables/published_cells.csv", to_csv(agreement.cells_table(tables)))
    output.text("findings.md", "".join(f"- {markdown_text(line)}\n" for line in report.findings))
    sizes = {
        name: [round(side * _SCREEN_DPI / DPI) for side in size]
        for name, size in output.sizes.items()
    }
    shared = {"report": report, "sizes": sizes, "to_html": to_html}
    output.text("index.html", TEMPLATES.get_template("front.html").render(shared))
    for page in report.pages:
        output.text(
            f"{page.name}.html", TEMPLATES.get_template("page.html").render(shared, page=page)
        )
    output.remove_leftovers()


def could_hold(names: Sequence[str], prefix: str) -> bool:
    """Whether items whose names start with `prefix` may be among those asked for."""
    stems = [PurePath(name).stem for name in names]
    return any("*" in x or "?" in x or x == METHODS or x.startswith(prefix) for x in stems)


def write_chosen(report: Report, names: Sequence[str], output: Output) -> str:
    """Write the items of these names, patterns or sections; or else return a name that has none.

    A file's name does as well as its item's.
    """
    items, with_methods = report.items, False
    chosen: dict[int, Item] = {}
    sections = {each.name: each.items for page in report.pages for each in page.sections}
    for name in names:
        stem = PurePath(name).stem
        found = [x for x in items if fnmatch.fnmatchcase(x.name, stem)] or sections.get(name, [])
        means_methods = bool(report.methods) and fnmatch.fnmatchcase(METHODS, stem)
        if not (found or means_methods):
            return name
        chosen |= {id(item): item for item in found}
        with_methods |= means_methods
    for item in chosen.values():
        output.write(item)
    if with_methods:
        output.methods(report.methods)
    return ""


def unknown_name(report: Report, name: str) -> ConfigError:
    if waiting := [each for page in report.pages for each in page.sections if each.name == name]:
        return ConfigError(f"{name} has no run yet. This makes them: {waiting[0].command}")
    close = suggest(PurePath(name).stem, [item.name for item in report.items])
    close = "" if close.startswith("Choose") else f" {close}"
    return ConfigError(
        f"These runs give no table or figure '{name}'.{close} --list names them all."
    )


def listing(report: Report) -> str:
    """A line for each item: its name, its kind and its title."""
    lines = [(x.name, "table" if isinstance(x, Table) else "figure", x.title) for x in report.items]
    lines += [(METHODS, "text", "Methods")] if report.methods else []
    width = max((len(name) for name, *_ in lines), default=0)
    return "\n".join(
        f"{name:<{width}}  {kind:<6}  {printable(title)}" for name, kind, title in lines
    )
