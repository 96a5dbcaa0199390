"""The page of a sweep and the page of a paper, and the views that their sections are made of."""

from collections.abc import Iterable, Mapping

from simloss.files import safe_name
from simloss.report import agreement, methods, tables
from simloss.report.arrangement import Arrangement
from simloss.report.claims import claims_table
from simloss.report.figures import comparisons, embeddings, training
from simloss.report.names import protocol_notes
from simloss.report.paper import Assessment, View
from simloss.report.pivot import Pivot
from simloss.report.reading_views import readings_sections
from simloss.report.results import Results
from simloss.report.sections import Item, Page, Section
from simloss.report.sweeps import Sweep
from simloss.report.verdicts import interval_note

# Each gives a pivot's tables or pictures of one kind, or nothing if they would be empty.
VIEWS: dict[str, View] = {
    "scores": tables.scores_table,
    "published": agreement.published_table,
    "gains": tables.gains_table,
    "metrics": tables.metrics_table,
    "by_condition": tables.by_condition_table,
    "ranks": comparisons.cd_pictures,
    "wins": comparisons.wins_pictures,
    "bars": comparisons.bar_pictures,
    "intervals": comparisons.interval_pictures,
    "curves": training.curve_pictures,
    "search": training.search_pictures,
    "reliability": training.reliability_pictures,
    "tsne": embeddings.tsne_pictures,
    "samples": embeddings.sample_pictures,
}
CONDITION_VIEWS = ("scores", "gains", "metrics", "ranks")


def items_of(
    pivot: Pivot, views: Iterable[str], own_views: Mapping[str, View] | None = None
) -> list[Item]:
    known = {**VIEWS, **(own_views or {})}
    return [item for name in views if pivot.filled for item in known[name](pivot)]


def sweep_page(sweep: Sweep) -> Page:
    whole = sweep.whole
    pictures = list(comparisons.verdict_pictures(whole, sweep.verdicts))
    first: list[Item] = [*pictures, sweep.verdicts_table()] if sweep.verdicts else []
    first += items_of(whole, ["by_condition"] if sweep.has_conditions else [])
    sections = [Section(f"{whole.name}_verdicts", "Verdicts", first)]
    tests = interval_note(sweep.verdicts) if sweep.verdicts else ""
    for pivot in sweep.conditions:
        items, said = items_of(pivot, CONDITION_VIEWS), methods.paragraph(pivot.runs, tests)
        sections.append(Section(pivot.name, pivot.title, items, methods=said))
    checks = items_of(whole, ["curves", "search", "reliability"])
    sections.append(Section(f"{whole.name}_training", "Training and calibration", checks))
    none = "A verdict needs a loss and the standard one on the same splits, as in loss=ce,NAME."
    title, lead = f"{whole.title} {whole.setting}", methods.protocol_sentence(whole.runs)
    findings, picture = sweep.sentences or [none], next(iter(pictures), None)
    return Page(whole.name, title, sections, lead, findings, sweep.caveats, picture, is_own=True)


def paper_page(found: Assessment, results: Results, arrangement: Arrangement) -> Page:
    paper, key = found.paper, safe_name(found.paper.key)
    items: list[Item] = [claims_table(f"{key}_verdicts", found.judgements)] if paper.claims else []
    items.append(agreement.agreement_table(f"{key}_agreement", found.tables.values()))
    sections = [Section(f"{key}_verdicts", "The claims, and what reproduces", items)]
    for pivot in map(arrangement.applied, found.tables.values()):
        title = pivot.full_title if pivot.number else f"{pivot.title} ({pivot.protocol})"
        items, said = items_of(pivot, pivot.views, paper.views), methods.paragraph(pivot.runs)
        sections.append(Section(pivot.name, title, items, pivot.command, said))
    sections += [*readings_sections(found), *paper.exhibits(results)]
    notes = protocol_notes(paper.protocol)
    flaws = [notes.flaw] if notes.flaw else []
    return Page(f"paper_{key}", paper.title, sections, notes.summary, paper.findings(found), flaws)
