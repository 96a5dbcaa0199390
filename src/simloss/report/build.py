"""A whole report: which pages it has, and writing it or the items that are asked for."""

import fnmatch
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from simloss.errors import ConfigError
from simloss.report import agreement
from simloss.report.arrangement import Arrangement
from simloss.report.claims import claims_table
from simloss.report.formats import TEMPLATES, markdown_text, numbers_to_csv, to_html
from simloss.report.layout import whatever_its_size
from simloss.report.names import STANDARD_LOSSES
from simloss.report.output import Output
from simloss.report.pages import paper_page, sweep_page
from simloss.report.paper import Assessment, Paper, assess
from simloss.report.pivot import Pivot
from simloss.report.results import Record, Results
from simloss.report.sections import Item, Page
from simloss.report.sweeps import Sweep, sweeps_of


@dataclass(frozen=True)
class Report:
    pages: list[Page]
    papers: list[Assessment]
    is_reference: bool
    selection: str  # how its runs were chosen; empty for all

    @property
    def papers_tables(self) -> list[Pivot]:
        return [table for each in self.papers for table in each.tables.values()]

    @property
    def items(self) -> list[Item]:
        """Those of the pages, and two tables that gather all papers."""
        found = [item for page in self.pages for item in page.items]
        if self.papers:
            found.append(agreement.agreement_table("agreement", self.papers_tables))
            found.append(claims_table("verdicts", [j for x in self.papers for j in x.judgements]))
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

    @property
    def titles(self) -> dict[str, str]:
        """By the names that `write_only` takes."""
        titles = {item.name: item.title for item in self.items}
        return titles | ({"methods": "The methods paragraph"} if self.methods else {})

    def write(self, output: Output) -> None:
        self.write_only(["*"], output)
        if self.papers:
            cells = agreement.published_cells(self.papers_tables)
            output.file("tables/published_cells.csv", numbers_to_csv(cells))
        output.file("findings.md", "".join(f"- {markdown_text(x)}\n" for x in self.findings))
        output.file("index.html", TEMPLATES.get_template("front.html").render(report=self))
        for page in self.pages:
            text = TEMPLATES.get_template("page.html").render(page=page, to_html=to_html)
            output.file(f"{page.name}.html", text)
        output.remove_leftovers()

    def write_only(self, patterns: Sequence[str], output: Output) -> None:
        """A pattern may also be a file's name, or a section's for all of its items."""
        sections = {each.name: each.items for page in self.pages for each in page.sections}
        names, chosen = list(self.titles), set()
        for pattern in patterns:
            found = fnmatch.filter(names, PurePath(pattern).stem)
            found = found or [item.name for item in sections.get(pattern, [])]
            if not found and pattern != "*":
                raise ConfigError(f"These runs give no '{pattern}'. --list names what they give.")
            chosen.update(found)
        output.write(*(item for item in self.items if item.name in chosen))
        if "methods" in chosen:
            output.methods(self.methods)


def assemble(
    results: Results,
    papers: Sequence[Paper],
    *,
    arrangement: Arrangement = Arrangement(),  # noqa: B008  (it is frozen)
    boards: Sequence[Page] = (),
    is_reference: bool = False,
    selection: str = "",
) -> Report:
    """A reference shows every paper, and a reader's report those that they ran some of."""
    assessed = [assess(paper, results) for paper in papers]
    shown = [each for each in assessed if is_reference or _was_run(each, results)]
    shown.sort(key=lambda each: -sum(len(table.filled) for table in each.tables.values()))
    sweeps = sweeps_of(results if selection else results.only(_own_runs(results, shown)))
    pivots = [table for each in shown for table in each.tables.values() if table.filled]
    pivots += [pivot for sweep in sweeps for pivot in (sweep.whole, *sweep.conditions)]
    arrangement.check(pivots, labels_elsewhere=bool(boards))
    arranged = arrangement.applied
    own = [sweep_page(Sweep(arranged(s.whole), [*map(arranged, s.conditions)])) for s in sweeps]
    of_papers = [paper_page(each, results, arrangement) for each in shown]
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

    cells = (cell for each in papers for table in each.pivots for cell in table.at.values())
    as_asked = {cell.run for cell in cells if cell.run and (cell.counts or not cell.changed)}
    theirs = {whatever_its_size(results[run]) for run in as_asked}
    runs = [run for run in results.records.values() if run["splits"] or run["failure"]]
    own = {set_up(run) for run in runs if not run["study"] and whatever_its_size(run) not in theirs}
    return [run["run"] for run in runs if set_up(run) in own]
