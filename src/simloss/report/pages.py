"""The page of a sweep and the page of a paper, and the views that their sections are made of."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from simloss.files import safe_name
from simloss.report import agreement, methods, tables
from simloss.report.arrangement import Arrangement
from simloss.report.claims import claims_table
from simloss.report.figures import comparisons, embeddings, training
from simloss.report.names import metric_in_text, protocol_notes, series
from simloss.report.numbers import spell_margin
from simloss.report.paper import Assessment, View
from simloss.report.pivot import Pivot
from simloss.report.reading_views import readings_sections
from simloss.report.results import Results
from simloss.report.sections import Item, Page, Section
from simloss.report.sweeps import Sweep
from simloss.stats.estimates import ALPHA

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
    sections = [Section(f"{whole.name}_verdicts", "Verdicts", first)]
    if sweep.has_conditions:
        items = items_of(whole, ["by_condition"])
        sections.append(Section(f"{whole.name}_by_condition", "Losses by condition", items))
    for pivot in sweep.conditions:
        shown = replace(pivot, views=dict.fromkeys(CONDITION_VIEWS, ""))
        sections.append(_section(shown, corrected=bool(sweep.verdicts)))
    checks = items_of(whole, ["curves", "search", "reliability"])
    sections.append(Section(f"{whole.name}_training", "Training and calibration", checks))
    none = "There is no verdict until a loss and the standard one share their splits, as with "
    budget = whole.runs[0]["budget"]
    return Page(
        whole.name,
        f"{whole.title} ({whole.protocol}{'' if budget == 'full' else f', budget={budget}'})",
        [section for section in sections if section.items],
        methods.protocol_sentence(whole.runs),
        sweep.sentences or [f"{none}loss=ce,NAME."],
        sweep.caveats,
        next(iter(pictures), None),
        is_own=True,
    )


def paper_page(
    found: Assessment,
    results: Results,
    arrangement: Arrangement,
    wanted: Callable[[str], bool] = lambda _: True,
) -> Page:
    """Only the tables whose name is `wanted` are made into sections, which is the slow part."""
    paper, key = found.paper, safe_name(found.paper.key)
    items: list[Item] = [claims_table(f"{key}_verdicts", found.judgements)] if paper.claims else []
    counts = agreement.agreement_table(f"{key}_agreement", found.tables.values())
    sections = [
        Section(f"{key}_verdicts", "The claims, and what reproduces", [*items, counts]),
        *(
            _section(arrangement.applied(table), paper.views)
            for table in found.tables.values()
            if wanted(table.name)
        ),
        *(readings_sections(found) if wanted(f"{key}_readings") else ()),
        *paper.exhibits(results),
    ]
    lead, findings = protocol_notes(paper.protocol).summary, paper.findings(found)
    verdicts = (v for each in found.judgements for v in (each.as_published, each.fair))
    flaws = [protocol_notes(paper.protocol).flaw] if any(v.effect for v in verdicts) else []
    return Page(f"paper_{key}", paper.title, sections, lead, findings, [*filter(None, flaws)])


def _section(
    pivot: Pivot, own_views: Mapping[str, View] | None = None, *, corrected: bool = False
) -> Section:
    items, done = items_of(pivot, pivot.views, own_views), sum(pivot.cells["run"] != "")
    paragraph = methods.paragraph(pivot.runs, _tests(pivot, corrected)) if items else ""
    progress = f"{done} of {len(pivot.cells)} cells" if done < len(pivot.cells) else ""
    title = pivot.full_title + (f" ({pivot.protocol})" if pivot.paper and not pivot.number else "")
    return Section(pivot.name, title, items, pivot.command, paragraph, progress)


def _tests(pivot: Pivot, corrected: bool) -> str:
    metrics = [*map(pivot.results.measure, pivot.metrics)]
    said = [f"We report {series(map(metric_in_text, metrics))}."]
    if pivot.champion:
        test = "corrected paired" if protocol_notes(pivot.protocol).corrected_test else "paired"
        said.append(f"Wins are marked by a one-sided {test} t-test at {ALPHA:g}.")
    if "gains" in pivot.views and any(cell.baseline for cell in pivot.filled):
        tests = (
            "a t-test over the seeds"
            if run["seeds_only"]
            else "a t-test over the seeds and a jackknife of the test rows"
            if run["shared_test"]
            else "Nadeau and Bengio's corrected t-test"
            for run in pivot.runs
            if run["splits"]
        )
        said.append(
            f"Paired gains have {1 - ALPHA:.0%} intervals, on one data set from "
            f"{series(tests, 'or')}, and over several from a t-test. Those within "
            f"{spell_margin(metrics[0])} count as equivalent."
        )
    if corrected:
        said.append("Verdicts are corrected for their number (Bonferroni).")
    if "ranks" in pivot.views and tables.average_ranks(pivot, pivot.metrics[0]):
        said.append(f"Average ranks were compared by Friedman's and Nemenyi's tests at {ALPHA:g}.")
    return " ".join(said)
