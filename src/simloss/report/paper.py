"""A paper as the report sees it, and how it fares against the evidence."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from simloss.report import agreement
from simloss.report.claims import Claim, Grids, Judgement
from simloss.report.descriptions import Description
from simloss.report.evidence import Evidence
from simloss.report.exhibits import Exhibit, View
from simloss.report.grid import fill


@dataclass(frozen=True)
class Paper:
    part: str  # of the page
    name: str
    title: str
    protocol: str
    tables: Mapping[str, Description]  # by their keys in paper.yaml
    claims: list[Claim]
    views: Mapping[str, View]  # those that only this paper has
    exhibits: Callable[[Evidence], Iterable[Exhibit]]  # of its studies
    findings: Callable[["Assessment"], list[str]]

    @property
    def own_tables(self) -> dict[str, Description]:
        """Those under its own protocol."""
        return {key: each for key, each in self.tables.items() if each.protocol == self.protocol}


@dataclass(frozen=True)
class Assessment:
    paper: Paper
    grids: Grids
    judgements: list[Judgement]


def assess(paper: Paper, evidence: Evidence) -> Assessment:
    """Each claim is judged on the paper's tables, and again on their runs under `fair`."""
    grids = {key: fill(each, evidence.results) for key, each in paper.tables.items()}
    own = {key: grids[key] for key in paper.own_tables}
    fair = {
        key: fill(replace(each, protocol="fair"), evidence.results)
        for key, each in paper.own_tables.items()
    }
    judgements = []
    for claim in paper.claims:
        verdict = claim.judge(own, evidence)
        again = verdict if paper.protocol == "fair" else claim.judge(fair, evidence)
        judgements.append(Judgement(claim, verdict, again))
    return Assessment(paper, grids, judgements)


def reproduction(found: Assessment) -> str:
    compared = agreement.compared(grid for grid in found.grids.values() if grid.description.number)
    if not compared:
        return f"{found.paper.name} paper: no published score has a comparable run yet."
    share = agreement.share(compared)
    return f"{found.paper.name} paper: {share} comparable published scores reproduce."


def usual_findings(found: Assessment) -> list[str]:
    return [reproduction(found), *(each.sentence() for each in found.judgements)]
