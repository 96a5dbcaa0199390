"""A paper as the report sees it, and how it fares against the evidence."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from simloss.old_report import agreement, effects
from simloss.old_report.claims import Claim, Grids, Judgement
from simloss.old_report.descriptions import Description
from simloss.old_report.evidence import Evidence
from simloss.old_report.exhibits import Exhibit, View
from simloss.old_report.grid import Grid, fill
from simloss.old_report.readings import Readings
from simloss.old_report.specification import Search, grids_under, search
from simloss.store.run import Cell


@dataclass(frozen=True)
class Paper:
    key: str  # its folder's name
    part: str  # of the page
    name: str
    title: str
    protocol: str
    tables: Mapping[str, Description]  # by their keys in paper.yaml
    claims: list[Claim]
    views: Mapping[str, View]  # those that only this paper has
    exhibits: Callable[[Evidence], Iterable[Exhibit]]  # of its studies
    findings: Callable[["Assessment"], list[str]]
    readings: Readings | None = None

    @property
    def own_tables(self) -> dict[str, Description]:
        """Those under its own protocol."""
        return {key: each for key, each in self.tables.items() if each.protocol == self.protocol}


@dataclass(frozen=True)
class Assessment:
    paper: Paper
    grids: Grids
    judgements: list[Judgement]
    search: Search | None = None

    @property
    def all_grids(self) -> list[Grid]:
        """With those of the other readings."""
        search = self.search
        trials = [*search.trials, *search.incomplete] if search and search.closest else []
        others = [grid.alternative for grid in self.grids.values() if grid.alternative]
        return [*self.grids.values(), *others, *(trial.grid for trial in trials)]

    @property
    def cells(self) -> Iterator[Cell]:
        """Its runs, and those that a reading has with fewer splits where a full one is shown."""
        for grid in self.all_grids:
            for place, result in grid.results.items():
                if effects.CHANGED not in grid.objections(*place):
                    yield result.cell
                    if self.search and grid.description.reading:
                        yield self.search.readings.shortened(result.cell)


def assess(paper: Paper, evidence: Evidence) -> Assessment:
    """Each claim is judged on the paper's tables: as printed, under `fair`, and by each reading."""
    tables, results, readings = paper.own_tables, evidence.results, paper.readings
    grids = {key: fill(each, results) for key, each in paper.tables.items()}
    fair = {key: fill(replace(each, protocol="fair"), results) for key, each in tables.items()}
    found = search(tables[readings.table], readings, results) if readings else None
    closest = found.closest if found else None
    own = [result for result in results if result.cell.protocol == paper.protocol]
    tried = [trial.reading for trial in found.trials] if found and closest else []
    by_reading = {reading: grids_under(tables, reading, own) for reading in tried}
    if closest and closest.departures:
        grids |= {key: replace(grids[key], alternative=by_reading[closest][key]) for key in tables}
    judgements = []
    for claim in paper.claims:
        verdict = claim.judge({key: grids[key] for key in tables}, evidence)
        again = verdict if paper.protocol == "fair" else claim.judge(fair, evidence)
        verdicts = {reading: claim.judge(each, evidence) for reading, each in by_reading.items()}
        tested = {reading: each for reading, each in verdicts.items() if each.effect}
        judgements.append(Judgement(claim, verdict, again, tested, closest))
    return Assessment(paper, grids, judgements, found)


def reproduction(found: Assessment) -> str:
    cells = agreement.compared(found.grids.values())
    return f"{found.paper.name} paper: {spell_reproduced(found, cells, {})}."


def spell_reproduced(
    found: Assessment, cells: Sequence[agreement.Agreement], wordings: Mapping[str, str]
) -> str:
    """`wordings` put a reading's departures into plain words."""
    if not cells:
        return "no published score has a comparable run yet"
    text = f"{agreement.share(cells)} comparable published scores reproduce"
    if not (found.search and (closest := found.search.closest) and closest.departures):
        return text
    more = sum(each.status == agreement.UNDER_READING for each in cells)
    reading = closest.in_words(wordings)
    return f"{text} as printed, and {more} more with {reading} (a reading that we infer)"


def usual_findings(found: Assessment) -> list[str]:
    return [reproduction(found), *(each.sentence() for each in found.judgements)]
