"""A paper as the report sees it, and how it fares against the results."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from simloss.report import agreement
from simloss.report.claims import Claim, Judgement, Tables
from simloss.report.layout import Layout
from simloss.report.pivot import Pivot
from simloss.report.readings import Readings, Search
from simloss.report.results import Results
from simloss.report.sections import Item, Section

View = Callable[[Pivot], Iterable[Item]]


@dataclass(frozen=True)
class Paper:
    key: str  # its folder's name
    name: str
    title: str
    protocol: str
    tables: Mapping[str, Layout]  # by their keys in paper.yaml
    fair_tables: Mapping[str, Layout]  # on which its claims are judged again, by the same keys
    main_tables: list[str]  # whose cells `reproduction` counts
    claims: list[Claim]
    views: Mapping[str, View]  # those that only this paper has
    exhibits: Callable[[Results], Iterable[Section]]  # of its studies
    findings: Callable[["Assessment"], list[str]]
    readings: Readings | None = None

    @property
    def own_tables(self) -> dict[str, Layout]:
        """Those under its own protocol."""
        return {key: each for key, each in self.tables.items() if each.protocol == self.protocol}


@dataclass(frozen=True)
class Assessment:
    paper: Paper
    tables: Tables
    judgements: list[Judgement]
    search: Search | None
    under_closest: Tables  # empty unless the closest reading departs from the printed one

    @property
    def pivots(self) -> list[Pivot]:
        """With those of the other readings."""
        search = self.search
        trials = [*search.trials, *search.incomplete] if search and search.closest else []
        return [*self.tables.values(), *self.under_closest.values(), *(t.table for t in trials)]


def assess(paper: Paper, results: Results) -> Assessment:
    """Each claim is judged on the paper's tables: as printed, fairly, and by each reading."""
    own, readings = paper.own_tables, paper.readings
    search = Search.of(own[readings.table], readings, results) if readings else None
    closest = search.closest if search else None
    tried = [trial.reading for trial in search.trials] if search and closest else []
    by_reading = {r: {key: r.applied(own[key]).fill(results) for key in own} for r in tried}
    others: Tables = by_reading[closest] if closest and closest.departures else {}
    tables = {
        key: each.beside_published(
            each.fill(results), others.get(key), str(closest) if key in others else ""
        )
        for key, each in paper.tables.items()
    }
    fair = {key: each.fill(results) for key, each in paper.fair_tables.items()}
    is_fair = all(each.protocol == paper.protocol for each in paper.fair_tables.values())
    judgements = []
    for claim in paper.claims:
        verdict = claim.judge({key: tables[key] for key in own}, results)
        again = verdict if is_fair else claim.judge(fair, results)
        verdicts = {reading: claim.judge(each, results) for reading, each in by_reading.items()}
        tested = {reading: each for reading, each in verdicts.items() if each.effect}
        judgements.append(Judgement(claim, verdict, again, tested, closest))
    return Assessment(paper, tables, judgements, search, others)


def reproduction(found: Assessment) -> str:
    """Of the comparable cells in each main table's first metric."""
    tables = agreement.with_own_numbers(found.tables[key] for key in found.paper.main_tables)
    lines = [line for table in tables for line in agreement.comparable(table).values()]
    paper = f"the {found.paper.name} paper"
    if not lines:
        return f"No score of {paper} has a comparable run yet."
    more = sum(line.status == agreement.UNDER_READING for line in lines)
    changes = [(line.status, line.status_under_reading) for line in lines]
    lost = changes.count((agreement.REPRODUCED, agreement.DIFFERS))
    text = f"We reproduce {agreement.share(lines)} comparable scores of {paper}."
    return f"{text} The set-up that we infer gains {more} and loses {lost}." if more else text


def usual_findings(found: Assessment) -> list[str]:
    return [*(each.finding for each in found.judgements), reproduction(found)]
