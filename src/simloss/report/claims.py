"""A paper's claims, and the rule for a claim that one loss beats another."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

import numpy as np

from simloss.metrics import Measure
from simloss.report.caveats import caveats
from simloss.report.names import dataset_title, listed, metric_in_text, series
from simloss.report.numbers import spell_effect, spell_gain
from simloss.report.pivot import Line, Pivot
from simloss.report.readings import Reading
from simloss.report.results import Record, Results
from simloss.report.table import Column, Entry, Table
from simloss.report.verdicts import (
    FAILS,
    FEWEST_DATASETS,
    HOLDS,
    INCONCLUSIVE,
    TONES,
    Verdict,
    over_datasets,
)
from simloss.stats.estimates import ALPHA, Estimate
from simloss.text import counted

Tables = Mapping[str, Pivot]  # by their keys in paper.yaml
UNTESTED = Verdict(
    INCONCLUSIVE, detail="No runs with the original data, full budget and default settings yet."
)


@dataclass(frozen=True)
class Claim:
    text: str
    rule: str
    judge: Callable[[Tables, Results], Verdict]
    otherwise: str = ""  # its denial, as a finding would word it


@dataclass(frozen=True)
class Pair:
    """Two runs of one row that both count towards a verdict."""

    table: Pivot
    cell: Line
    rival: Line

    @property
    def runs(self) -> list[Record]:
        cells, results = (self.cell, self.rival), self.table.results
        return [results[c.run] | {"title": c.row, "label": c.method} for c in cells]

    def gain(self, metric: str) -> Estimate | None:
        return self.table.gain(self.cell, metric, self.rival.column)


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    as_published: Verdict  # under the paper's own protocol
    fair: Verdict
    by_reading: Mapping[Reading, Verdict] = field(default_factory=dict)  # those that have runs
    closest: Reading | None = None

    @property
    def depends_on_reading(self) -> bool:
        return len({verdict.outcome for verdict in self.by_reading.values()}) > 1

    @property
    def finding(self) -> str:
        """The verdict in one plain sentence, without its numbers."""
        claim, paper, fair = self.claim, self.as_published, self.fair
        outcome = paper.outcome if paper.effect and _says(paper) == _says(fair) else ""
        if stated := {HOLDS: f"{claim.text} in our runs", FAILS: claim.otherwise}.get(outcome):
            return f"{stated}."
        said = _says(paper)
        if said != _says(fair):
            said += f" under the paper's protocol, and {_says(fair)} under a fair one"
        return f"The claim “{claim.text}” {said}."

    @property
    def across_readings(self) -> str:
        """Empty if no second reading was tried, or if none changes the effect."""
        verdicts = self.by_reading.values()
        if len(verdicts) < 2 or all(each.effect == self.as_published.effect for each in verdicts):
            return ""
        by_outcome = defaultdict(list)
        for reading, verdict in self.by_reading.items():
            by_outcome[_says(verdict)].append(reading)
        parts = []
        for says, readings in by_outcome.items():
            shared = [x for x in readings[0].departures if all(x in r.departures for r in readings)]
            parts.append(
                f"{says} under {len(readings)}" + (f" ({series(shared)})" if shared else "")
            )
        text = f"Of the {len(verdicts)} readings tried, some on few runs, it {series(parts)}."
        if self.closest and self.closest.departures and self.closest in self.by_reading:
            closest = self.by_reading[self.closest]
            text += f" Under the closest ({self.closest}) it {_says(closest)}: {closest.effect}."
        return text

    @property
    def evidence(self) -> str:
        def said(where: str, verdict: Verdict) -> list[str]:
            return [
                where,
                verdict.effect and f"{verdict.effect}.",
                verdict.detail,
                *verdict.caveats,
            ]

        texts = [*said("Under the paper's protocol:", self.as_published), self.across_readings]
        texts += [] if self.fair is self.as_published else said("Under a fair one:", self.fair)
        return " ".join(filter(None, texts))


def _says(verdict: Verdict) -> str:
    if not verdict.effect:
        return "is untested"
    return "is inconclusive" if verdict.outcome == INCONCLUSIVE else verdict.outcome


def pairs(tables: Iterable[Pivot], losses: Collection[str], rival: str = "") -> list[Pair]:
    """Each of the losses with the rival, or else with its baseline. A run stands once."""
    found = {}
    for table in tables:
        for cell in table.filled:
            if cell.loss in losses and cell.counts:
                others = [
                    other
                    for other in table.by_row[cell.row]
                    if (other.loss == rival and not other.control)
                    or (not rival and other.column == cell.baseline)
                ]
                other = _most_like(cell, others)
                if other and other.counts:
                    found[cell.run] = Pair(table, cell, other)
    return list(found.values())


def _most_like(cell: Line, rivals: list[Line]) -> Line | None:
    """Like meets like, or a deeper network's gain would count as the loss's."""

    def differences(rival: Line) -> tuple[bool, bool, int]:
        ours, theirs = (set(each.wanted.variant.split(";")) for each in (cell, rival))
        same_protocol = rival.wanted.protocol == cell.wanted.protocol
        return rival.model != cell.model, not same_protocol, len(ours ^ theirs)

    return min(rivals, key=differences, default=None)


def gains_by_dataset(found: Iterable[Pair], metric: str) -> dict[str, list[Estimate]]:
    gains = defaultdict(list)
    for pair in found:
        if gain := pair.gain(metric):
            gains[pair.cell.dataset].append(gain)
    return dict(gains)


def mean_over_datasets(gains: Mapping[str, list[Estimate]], metric: Measure) -> Estimate:
    """Rows that share a data set are not independent, so they count once."""
    return over_datasets((fmean(g.mean for g in each) for each in gains.values()), metric)


def judge_gain(gain: Estimate, metric: Measure, alpha: float = ALPHA) -> str:
    """A gain fails if it is certainly smaller than the margin, and else holds if above zero."""
    low, high = gain.interval_at(alpha)
    return FAILS if high < metric.margin else HOLDS if low > 0 else INCONCLUSIVE


def effect_of(gain: Estimate, metric: Measure) -> str:
    return f"{metric_in_text(metric)} gain {spell_effect(gain.mean, gain.interval, metric)}"


def resting_on(found: Sequence[Pair], verdict: Verdict) -> Verdict:
    """With what weakens its runs. A claim does not hold for a loss that failed to train."""
    runs = list({run["run"]: run for pair in found for run in pair.runs}.values())
    by_count = defaultdict(list)
    for run in runs:
        if "protocol.splits" in run["changed"] and run["splits"]:
            by_count[run["splits"]].append(dataset_title(run["dataset"]))
    splits = [f"With {count} splits: {listed(names)}." for count, names in by_count.items()]
    failed = any(pair.table.failure(pair.cell) for pair in found)
    outcome = INCONCLUSIVE if failed and verdict.outcome == HOLDS else verdict.outcome
    return replace(verdict, outcome=outcome, caveats=(*splits, *caveats(runs)))


def beats(found: Sequence[Pair], metric: Measure) -> Verdict:
    """On the mean gain over data sets."""
    if not (gains := gains_by_dataset(found, metric.name)):
        return resting_on(found, UNTESTED)
    overall = mean_over_datasets(gains, metric)
    counts = Counter[str](gain.outcome(metric.margin) for each in gains.values() for gain in each)
    rows = f" ({counts.total()} rows)" if counts.total() > len(gains) else ""
    tally = (
        f"{name} on {counts[name]}" for name in ("better", "worse", "equivalent", INCONCLUSIVE)
    )
    detail = f"On {counted(len(gains), 'data set')}{rows}: {', '.join(tally)}."
    outcome = judge_gain(overall, metric)
    if len(gains) < FEWEST_DATASETS:
        outcome, detail = INCONCLUSIVE, f"{detail} A verdict needs {FEWEST_DATASETS} data sets."
    verdict = Verdict(outcome, metric=metric, gain=overall.mean, interval=overall.interval)
    return resting_on(found, replace(verdict, effect=effect_of(overall, metric), detail=detail))


def beats_in_each_cell(found: Sequence[Pair], metric: Measure) -> Verdict:
    """On each gain's own interval, with Bonferroni's correction: a claim about these cells only."""
    if not (gains := [gain for pair in found if (gain := pair.gain(metric.name))]):
        return resting_on(found, UNTESTED)
    counts = Counter(judge_gain(gain, metric, ALPHA / len(gains)) for gain in gains)
    means = [gain.mean for gain in gains]
    mean, least, most = (spell_gain(float(f(means)), metric) for f in (np.mean, min, max))
    unit = " points" if metric.bounds == (0, 1) else ""
    verdict = Verdict(
        FAILS if counts[FAILS] else INCONCLUSIVE if counts[INCONCLUSIVE] else HOLDS,
        metric=metric,
        gain=float(np.mean(means)),
        effect=f"mean {metric_in_text(metric)} gain {mean}{unit}, from {least} to {most}",
        detail=f"Of {counted(len(gains), 'cell')}, it holds in {counts[HOLDS]}, does not in "
        f"{counts[FAILS]}, and is inconclusive in {counts[INCONCLUSIVE]}.",
    )
    return resting_on(found, verdict)


def claims_table(name: str, judgements: Sequence[Judgement]) -> Table:
    def entries(verdict: Verdict) -> list[Entry]:
        tone = TONES.get(verdict.outcome, "")
        return [Entry(verdict.outcome, tone=tone), Entry(verdict.effect or "untested")]

    rows = []
    for each in judgements:
        tried = len(each.by_reading) > 1
        depends = Entry("yes" if each.depends_on_reading else "no" if tried else "untested")
        rows.append(
            [Entry(each.claim.text), *entries(each.as_published), depends, *entries(each.fair)]
        )
    labels = ("Verdict", "Effect [95% interval]", "Depends on the reading")
    columns = [
        Column("Claim", left=True),
        *(Column(label, "The paper's protocol", left=True) for label in labels),
        *(Column(label, "fair", left=True) for label in labels[:2]),
    ]
    notes = [f"{each.claim.text}. {each.claim.rule} {each.evidence}" for each in judgements]
    caption = "A positive gain is better, for MSE too. Controls, stand-ins, reduced budgets and "
    caption += "changed settings stay out of the verdicts."
    title = "Verdicts on the claims"
    return Table(name, title, columns, rows, notes=notes, side_by_side=True, caption=caption)
