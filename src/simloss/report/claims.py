"""A paper's claims, and the rule for a claim that one loss beats another."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

import numpy as np

from simloss.metrics import Measure
from simloss.report.caveats import caveats
from simloss.report.names import listed, metric_in_text, series
from simloss.report.numbers import spell_effect, spell_gain
from simloss.report.pivot import Line, Pivot
from simloss.report.readings import Reading
from simloss.report.results import Record, Results, grouped
from simloss.report.table import Entry, Row, Table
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
    def evidence(self) -> str:
        texts = ["Under the paper's protocol:", *_evidence(self.as_published)]
        if len(self.by_reading) > 1:
            counts = Counter(map(_says, self.by_reading.values()))
            tally = series(f"{says} under {count}" for says, count in counts.items())
            texts.append(f"Of {counts.total()} readings tried, some on few runs, it {tally}.")
        if self.closest and self.closest.departures and (read := self.by_reading.get(self.closest)):
            texts.append(f"Under the closest ({self.closest}) it {_says(read)}: {read.effect}.")
        if self.fair is not self.as_published:
            texts += ["Under a fair one:", *_evidence(self.fair)]
        return " ".join(filter(None, texts))


def _evidence(verdict: Verdict) -> list[str]:
    return [verdict.effect and f"{verdict.effect}.", verdict.detail, *verdict.caveats]


def _says(verdict: Verdict) -> str:
    if not verdict.effect:
        return "is untested"
    return "is inconclusive" if verdict.outcome == INCONCLUSIVE else verdict.outcome


def pairs(tables: Iterable[Pivot], losses: Collection[str], rival: str = "") -> list[Pair]:
    """Each of the losses with the rival, or else with its baseline. A run stands once."""
    cells = ((t, c) for t in tables for c in t.filled if c.loss in losses and c.counts)
    found = {}
    for table, cell in cells:
        named = (c for c in table.by_row[cell.row] if c.loss == rival and not c.control)
        other = _most_like(cell, named) if rival else table.at.get((cell.row, cell.baseline))
        if other and other.counts:
            found[cell.run] = Pair(table, cell, other)
    return list(found.values())


def _most_like(cell: Line, rivals: Iterable[Line]) -> Line | None:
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
    cut = (run for run in runs if "protocol.splits" in run["changed"] and run["splits"])
    splits = [
        f"With {count} splits: {listed(run['title'] for run in some)}."
        for count, some in grouped(cut, lambda run: run["splits"]).items()
    ]
    failed = any(pair.table.failure(pair.cell) for pair in found)
    outcome = INCONCLUSIVE if failed and verdict.outcome == HOLDS else verdict.outcome
    return replace(verdict, outcome=outcome, caveats=(*splits, *caveats(runs)))


def beats(found: Sequence[Pair], metric: Measure) -> Verdict:
    """On the mean gain over data sets."""
    if not (gains := gains_by_dataset(found, metric.name)):
        return resting_on(found, UNTESTED)
    overall = mean_over_datasets(gains, metric)
    counts = Counter[str](gain.outcome(metric.margin) for each in gains.values() for gain in each)
    tally = series(f"{count} {outcome}" for outcome, count in counts.items())
    detail = f"On {counted(len(gains), 'data set')}, the rows are: {tally}."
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
    overall = float(np.mean(means))
    mean, least, most = (spell_gain(each, metric) for each in (overall, min(means), max(means)))
    unit = " points" if metric.bounds == (0, 1) else ""
    verdict = Verdict(
        FAILS if counts[FAILS] else INCONCLUSIVE if counts[INCONCLUSIVE] else HOLDS,
        metric=metric,
        gain=overall,
        effect=f"mean {metric_in_text(metric)} gain {mean}{unit}, from {least} to {most}",
        detail=f"Of {counted(len(gains), 'cell')}, it holds in {counts[HOLDS]}, does not in "
        f"{counts[FAILS]}, and is inconclusive in {counts[INCONCLUSIVE]}.",
    )
    return resting_on(found, verdict)


def claims_table(name: str, judgements: Sequence[Judgement]) -> Table:
    def entries(group: str, verdict: Verdict) -> Row:
        return {
            (group, "Verdict"): Entry(verdict.outcome, tone=TONES.get(verdict.outcome, "")),
            (group, "Effect [95% interval]"): verdict.effect or "untested",
        }

    rows, own = [], "The paper's protocol"
    for each in judgements:
        depends = "yes" if each.depends_on_reading else "no"
        depends = depends if len(each.by_reading) > 1 else "untested"
        row: Row = {"Claim": each.claim.text, **entries(own, each.as_published)}
        rows.append(row | {(own, "Depends on the reading"): depends} | entries("fair", each.fair))
    notes = [f"{each.claim.text}. {each.claim.rule} {each.evidence}" for each in judgements]
    caption = "A positive gain is better, for MSE too. Controls, stand-ins, reduced budgets and "
    caption += "changed settings stay out of the verdicts."
    title = "Verdicts on the claims"
    return Table.of(name, title, rows, notes=notes, side_by_side=True, caption=caption)
