"""The whole report: every table and figure, the findings, and the page."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from simloss.report import effects, overview
from simloss.report.claims import verdicts_table
from simloss.report.evidence import Evidence, Result
from simloss.report.exhibits import exhibit
from simloss.report.formats import markdown_text, to_csv
from simloss.report.grid import Grid
from simloss.report.output import Output
from simloss.report.page import page
from simloss.report.paper import Paper, assess
from simloss.report.specification_views import readings_exhibit
from simloss.report.sweeps import own_grids
from simloss.report.table import Table


def write_report(evidence: Evidence, papers: Sequence[Paper], folder: Path) -> list[str]:
    """Write the report into `folder`, and return its findings."""
    assessments = [assess(paper, evidence) for paper in papers]
    grids = [grid for each in assessments for grid in each.grids.values()]
    judgements = [judgement for each in assessments for judgement in each.judgements]
    findings = [line for each in assessments for line in each.paper.findings(each)]
    own = _own_results(evidence.results, [grid for each in assessments for grid in each.all_grids])
    exhibits = [exhibit(grid, evidence) for grid in own_grids(own)]
    for each in assessments:
        exhibits += readings_exhibit(each)
        exhibits += [exhibit(grid, evidence, each.paper.views) for grid in each.grids.values()]
        exhibits += each.paper.exhibits(evidence)

    output, images = Output(folder), {}
    for item in (item for each in exhibits for item in each.items):
        if isinstance(item, Table):
            output.table(item)
        else:
            images[item.name] = output.picture(item)
    agreement = overview.agreement_table(grids)
    output.table(agreement)
    output.table(verdicts_table(judgements))
    output.text("tables/published_cells.csv", to_csv(overview.cells_table(grids)))
    output.text("findings.md", "".join(f"- {markdown_text(line)}\n" for line in findings))
    html = page(evidence, papers, findings, judgements, agreement, exhibits, images)
    output.text("index.html", html)
    output.remove_leftovers()
    return findings


def _own_results(results: list[Result], grids: Iterable[Grid]) -> list[Result]:
    """The runs that are not the papers', with the runs that they can be compared with."""
    papers = {
        replace(result.cell, budget="")  # a smaller budget of a paper's run is no new sweep
        for grid in grids
        for place, result in grid.results.items()
        if effects.CHANGED not in grid.objections(*place)
    }

    def set_up(result: Result) -> tuple[str, ...]:
        return result.cell.dataset, result.cell.model, result.cell.protocol, result.cell.budget

    runs = [result for result in results if result.scores and not result.facts.study]
    own = {set_up(result) for result in runs if replace(result.cell, budget="") not in papers}
    return [result for result in runs if set_up(result) in own]
