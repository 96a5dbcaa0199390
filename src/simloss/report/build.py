"""The whole report: every table and figure, the findings, and the page."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from simloss.report import effects, overview, theory
from simloss.report.claims.gl import gl_claims
from simloss.report.claims.psed import psed_claims
from simloss.report.claims.verdict import Claim
from simloss.report.descriptions import descriptions
from simloss.report.evidence import Evidence, Result
from simloss.report.exhibits import exhibit
from simloss.report.formats import markdown_text, to_csv
from simloss.report.grid import Grid, fill
from simloss.report.output import Output
from simloss.report.page import page
from simloss.report.sweeps import own_grids
from simloss.report.table import Table


def paper_grids(evidence: Evidence) -> dict[str, Grid]:
    return {name: fill(each, evidence.results) for name, each in descriptions().items()}


def judge(grids: dict[str, Grid], evidence: Evidence) -> dict[str, Claim]:
    return psed_claims(grids) | gl_claims(grids, theory.properties(evidence))


def write_report(evidence: Evidence, folder: Path) -> list[str]:
    """Write the report into `folder`, and return its findings."""
    grids = paper_grids(evidence)
    claims = judge(grids, evidence)
    findings = overview.findings(grids, claims)
    own = own_grids(_own_results(evidence.results, grids.values()))
    exhibits = [exhibit(grid, evidence) for grid in [*own, *grids.values()]]
    exhibits += theory.theory_exhibits(evidence)

    output, images = Output(folder), {}
    for item in (item for each in exhibits for item in each.items):
        if isinstance(item, Table):
            output.table(item)
        else:
            images[item.name] = output.picture(item)
    agreement = overview.agreement_table(grids)
    output.table(agreement)
    output.table(overview.verdicts_table(claims.values()))
    output.text("tables/published_cells.csv", to_csv(overview.cells_table(grids)))
    output.text("findings.md", "".join(f"- {markdown_text(line)}\n" for line in findings))
    output.text("index.html", page(evidence, findings, claims, agreement, exhibits, images))
    output.remove_leftovers()
    return findings


def _own_results(results: list[Result], grids: Iterable[Grid]) -> list[Result]:
    """The runs that are not the papers', with the runs that they can be compared with."""
    papers = {
        replace(result.cell, budget="")  # a smaller budget of a paper's run is no new sweep
        for grid in grids
        for place, result in grid.results.items()
        if effects.CHANGED not in grid.caveats(*place)
    }

    def footing(result: Result) -> tuple[str, ...]:
        return result.cell.dataset, result.cell.model, result.cell.protocol, result.cell.budget

    runs = [result for result in results if result.scores and not result.facts.study]
    own = {footing(result) for result in runs if replace(result.cell, budget="") not in papers}
    return [result for result in runs if footing(result) in own]
