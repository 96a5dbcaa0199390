"""What a report holds: the reader's own sweeps, the papers that they ran, and the verdicts."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from simloss.files import safe_name
from simloss.old_report import effects, methods, overview
from simloss.old_report.arrangement import Arrangement
from simloss.old_report.claims import Judgement, claims_table
from simloss.old_report.descriptions import STANDARD_LOSSES
from simloss.old_report.evidence import Evidence, Result
from simloss.old_report.exhibits import Exhibit, Part, exhibit
from simloss.old_report.figures.style import Picture
from simloss.old_report.grid import Grid
from simloss.old_report.methods import Passage
from simloss.old_report.paper import Assessment, Paper, assess
from simloss.old_report.specification_views import readings_exhibit
from simloss.old_report.sweeps import own_grids
from simloss.old_report.table import Table
from simloss.old_report.verdicts import SweepVerdicts, sweep_verdicts

Item = Table | Picture | Passage


@dataclass(frozen=True)
class Report:
    evidence: Evidence
    is_reference: bool
    study: str  # how its runs were selected; empty for all
    verdicts: list[SweepVerdicts]  # of the own sweeps
    methods: Passage
    own: Part
    extra: Sequence[Part]  # such as the leaderboard
    paper_parts: list[Part]
    papers: list[Assessment]  # those that the page shows
    passed_over: list[Assessment]
    unlisted: list[Exhibit]  # tables of the latter that have a few of the runs

    @property
    def judgements(self) -> list[Judgement]:
        return [judgement for each in self.papers for judgement in each.judgements]

    @property
    def findings(self) -> list[str]:
        """Of the extra parts and the papers."""
        papers = [line for each in self.papers for line in each.paper.findings(each)]
        extra = [line for part in self.extra for line in part.findings]
        return papers + extra if self.is_reference else extra + papers

    @property
    def exhibits(self) -> list[Exhibit]:
        parts = [self.own, *self.extra, *self.paper_parts]
        return [each for part in parts for each in part.exhibits]

    def items(self) -> Iterator[Item]:
        """All that the page shows and that has files of its own."""
        yield from (each.table for each in self.verdicts)
        yield from (item for each in self.exhibits for item in each.items)
        if self.methods.paragraphs:
            yield self.methods
        if self.papers:
            yield from self.paper_tables()

    def paper_tables(self) -> list[Table]:
        """The agreement and the verdicts, of all papers."""
        papers = [*self.papers, *self.passed_over]
        judgements = [judgement for each in papers for judgement in each.judgements]
        return [overview.agreement_table(paper_grids(papers)), claims_table(judgements)]


def assemble(
    evidence: Evidence,
    papers: Sequence[Paper],
    *,
    arrangement: Arrangement | None = None,
    extra: Sequence[Part] = (),
    is_reference: bool = False,
    study: str = "",
    wanted: Callable[[str], bool] = lambda _: True,
) -> Report:
    """A reference shows every paper, and a reader's report those that they ran some of.

    Only grids whose name is `wanted` are made into tables, which is the slow part.
    """
    arrangement = arrangement or Arrangement()
    assessments = [assess(paper, evidence) for paper in papers]
    ran = [is_reference or _was_run(each, evidence) for each in assessments]
    shown = list(itertools.compress(assessments, ran))
    passed_over = [each for each, was_run in zip(assessments, ran, strict=True) if not was_run]
    own = own_grids(_own_results(evidence.results, [] if study else shown))
    filled = [grid for grid in paper_grids(shown) if grid.filled_rows]
    arrangement.check([*own, *filled], {name for part in extra for name in part.names})
    own = [arrangement.applied(grid) for grid in _fairest_first(own)]

    def exhibits(grids: Iterable[Grid], paper: Paper | None = None) -> Iterator[Exhibit]:
        for grid in grids:
            if wanted(grid.description.name):
                arranged = arrangement.applied(grid) if paper else grid
                yield exhibit(arranged, evidence, paper.views if paper else None)

    of_papers = [
        found
        for each in shown
        for found in (
            *(readings_exhibit(each) if wanted(safe_name(each.paper.key)) else ()),
            *exhibits(each.grids.values(), each.paper),
            *each.paper.exhibits(evidence),
        )
    ]
    titles = {"audit": "The audit: the losses compared fairly"}
    titles |= {each.paper.part: f"The {each.paper.name} paper" for each in shown}
    described = own or [arrangement.applied(grid) for grid in filled]
    paragraphs = [*map(methods.paragraph, described), *(part.lead for part in extra if part.cells)]
    return Report(
        evidence,
        is_reference,
        study,
        list(_verdicts(own)),
        Passage("methods", "Methods", [*dict.fromkeys(paragraphs)]),
        Part("own", "Other sweeps" if is_reference else "Your sweeps", [*exhibits(own)]),
        extra,
        [Part(p, title, [e for e in of_papers if e.part == p]) for p, title in titles.items()],
        shown,
        passed_over,
        [
            found
            for each in passed_over
            for found in exhibits(filter(_has_new_loss, each.grids.values()), each.paper)
        ],
    )


def paper_grids(papers: Iterable[Assessment]) -> list[Grid]:
    return [grid for each in papers for grid in each.grids.values()]


def _was_run(found: Assessment, evidence: Evidence) -> bool:
    """Runs under `fair` may stand in a paper's tables by chance, so they need a whole row."""
    paper = found.paper
    for grid in found.all_grids:
        if grid.description.protocol != paper.protocol:
            plain = [p for p in grid.results if effects.CHANGED not in grid.objections(*p)]
            if any(all((row, c) in plain for c in grid.contenders) for row in grid.rows):
                return True
        elif _has_new_loss(grid) if paper.protocol == "fair" else grid.results:
            return True
    return any(each.items for each in paper.exhibits(evidence))


def _has_new_loss(grid: Grid) -> bool:
    return any(result.cell.loss not in STANDARD_LOSSES for result in grid.results.values())


def _own_results(results: list[Result], shown: Iterable[Assessment]) -> list[Result]:
    """The runs that are not the papers', with the runs that they can be compared with."""
    papers = {
        replace(cell, budget="")  # a smaller budget of a paper's run is no new sweep
        for found in shown
        for cell in found.cells
    }

    def set_up(result: Result) -> tuple[str, ...]:
        return result.cell.dataset, result.cell.model, result.cell.protocol, result.cell.budget

    runs = [result for result in results if result.scores and not result.facts.study]
    own = {set_up(result) for result in runs if replace(result.cell, budget="") not in papers}
    return [result for result in runs if set_up(result) in own]


def _set_up(grid: Grid) -> tuple[bool, bool, bool, str, str]:
    cell = next(iter(grid.results.values())).cell
    budget, protocol = cell.budget, cell.protocol
    return budget == "smoke", budget != "full", protocol != "fair", protocol, budget


def _fairest_first(grids: list[Grid]) -> list[Grid]:
    return sorted(grids, key=_set_up)


def _verdicts(own: list[Grid]) -> Iterator[SweepVerdicts]:
    """Those of one protocol and budget are corrected together."""
    for _, group in itertools.groupby(own, _set_up):
        grids = list(group)
        if found := sweep_verdicts(grids, f"{grids[0].description.name}_verdicts"):
            under = f"Verdicts under {grids[0].description.protocol}"
            title = found.table.title.replace("Verdicts", under, 1)
            protocol = methods.protocol_sentence(*grids)
            yield replace(found, table=replace(found.table, title=title, protocol=protocol))
