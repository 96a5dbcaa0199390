"""A claim, its verdicts, and the rule for a claim that one loss beats another."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from simloss.metrics import measure
from simloss.old_report import effects
from simloss.old_report.descriptions import Heading
from simloss.old_report.evidence import Evidence, Result
from simloss.old_report.grid import Grid
from simloss.old_report.names import dataset_title, listed
from simloss.old_report.readings import Reading
from simloss.old_report.table import Column, Entry, Table
from simloss.stats.estimates import Estimate, estimate
from simloss.store.run import parse_variant
from simloss.text import counted

HOLDS, FAILS, INCONCLUSIVE = "holds", "does not hold", "inconclusive"
AT_BEST = "holds only in its best case"  # of a claim to gain "up to" so much

Grids = Mapping[str, Grid]  # by the table's key in paper.yaml
Pairs = dict[tuple[str, str], tuple[Result, Result]]  # by the data set and the rest of the run


@dataclass(frozen=True)
class Verdict:
    outcome: str
    effect: str = ""  # its size and interval; empty if no run bears on the claim
    basis: str = "No runs with the original data, full budget and default settings yet."
    gain: Estimate | None = None  # the mean over data sets, where the claim is about one

    def clause(self, where: str = "") -> str:
        if not self.effect:
            return f"is untested{where}"
        return f"{_verb(self.outcome)}{where} ({self.effect})"


def _verb(outcome: str) -> str:
    return "is inconclusive" if outcome == INCONCLUSIVE else outcome


NOT_RUN = Verdict(INCONCLUSIVE)


@dataclass(frozen=True)
class Claim:
    text: str
    rule: str
    judge: Callable[[Grids, Evidence], Verdict]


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
    def across_readings(self) -> str:
        """Empty if no second reading was tried, or if none changes a run behind the claim."""
        verdicts = self.by_reading.values()
        if len(verdicts) < 2 or all(verdict == self.as_published for verdict in verdicts):
            return ""
        by_outcome: dict[str, list[Reading]] = {}
        for reading, verdict in self.by_reading.items():
            by_outcome.setdefault(verdict.outcome, []).append(reading)
        tried = f"the {len(self.by_reading)} readings tried (some on few runs)"
        text = f"The verdict is the same under {tried}."
        if self.depends_on_reading:
            parts = [
                f"{_verb(outcome)} under {len(readings)}{_in_common(readings)}"
                for outcome, readings in by_outcome.items()
            ]
            text = f"This depends on the reading. Of {tried} it {'; '.join(parts)}."
        if self.closest and self.closest.departures and self.closest in self.by_reading:
            clause = self.by_reading[self.closest].clause()
            text += f" Under the closest ({self.closest}) it {clause}."
        return text

    def sentence(self) -> str:
        paper, fair = self.as_published, self.fair
        said = paper.clause()
        if paper != fair:
            said = paper.clause(" under the paper's protocol")
            said += f" and {fair.clause(' under the fair one')}"
        return f'"{self.claim.text}" {said}. {self.across_readings}'.strip()


def _in_common(readings: list[Reading]) -> str:
    shared = [
        text for text in readings[0].departures if all(text in r.departures for r in readings)
    ]
    return f" (with {', '.join(shared)})" if shared else ""


def judge_gain(over_datasets: Estimate, metric: str) -> str:
    """A gain fails if it is certainly smaller than the margin, and else holds if above zero."""
    low, high = over_datasets.interval
    if over_datasets.count < effects.FEWEST_DATASETS:
        return INCONCLUSIVE
    if high < measure(metric).margin:
        return FAILS
    return HOLDS if low > 0 else INCONCLUSIVE


def pairs(grids: Iterable[Grid], loss: str, rival: str) -> Pairs:
    """The two losses' runs in each row where both may count towards a verdict."""
    return {
        (row.dataset, str(grid.description.cell(row, ours))): pair
        for grid in grids
        for row in grid.rows
        for ours in grid.columns_of(loss)
        if (pair := grid.admissible(row, ours, _most_like(ours, grid.columns_of(rival))))
    }


def _most_like(column: Heading, rivals: list[Heading]) -> Heading | None:
    """Like meets like, or a deeper network's gain would count as the loss's."""
    settings = parse_variant(column.variant).items()

    def differences(rival: Heading) -> tuple[bool, bool, int]:
        unshared = settings ^ parse_variant(rival.variant).items()
        return rival.model != column.model, rival.protocol != column.protocol, len(unshared)

    return min(rivals, key=differences, default=None)


def gains_by_dataset(found: Pairs, metric: str) -> dict[str, list[Estimate]]:
    gains: dict[str, list[Estimate]] = {}
    for (dataset, _), pair in found.items():
        if gain := effects.gain(*pair, metric):
            gains.setdefault(dataset, []).append(gain)
    return gains


def mean_gain(gains: list[Estimate]) -> float:
    """Rows that share a data set are not independent, so they count once."""
    return sum(gain.mean for gain in gains) / len(gains)


def gain_over_baseline(
    grid: Grid, column: Heading, metric: str, rows: Iterable[Heading]
) -> Estimate | None:
    """The mean over the rows that count, or the single one's own."""
    found = (grid.admissible(row, column, grid.baseline_of(column)) for row in rows)
    gains = [gain for pair in found if pair and (gain := effects.gain(*pair, metric))]
    return estimate([gain.mean for gain in gains]) if gains[1:] else next(iter(gains), None)


def splits_note(compared: Iterable[tuple[Result, Result]]) -> str:
    """Names the data sets that count with another number of splits than their protocol's."""
    by_count: dict[int, list[str]] = {}
    for run in (run for pair in compared for run in pair):
        if "protocol.splits" in parse_variant(run.cell.variant):
            by_count.setdefault(run.splits, []).append(dataset_title(run.cell.dataset))
    return "".join(f" With {count} splits: {listed(names)}." for count, names in by_count.items())


def beats(found: Pairs, metric: str) -> Verdict:
    if not (gains := gains_by_dataset(found, metric)):
        return NOT_RUN
    overall, margin = estimate([*map(mean_gain, gains.values())]), measure(metric).margin
    counts = Counter(gain.outcome(margin) for each in gains.values() for gain in each)
    rows = f" ({counts.total()} rows)" if counts.total() > len(gains) else ""
    basis = (
        f"On {counted(len(gains), 'data set')}{rows}: better on {counts['better']}, worse on "
        f"{counts['worse']}, equivalent on {counts['equivalent']}, inconclusive on "
        f"{counts['inconclusive']}."
    )
    basis += splits_note(found.values())
    if len(gains) < effects.FEWEST_DATASETS:
        basis += f" A verdict needs {effects.FEWEST_DATASETS} data sets."
    elif overall.outcome(margin) == "equivalent":
        basis += " On average the two are practically equivalent."
    return Verdict(
        judge_gain(overall, metric), effects.spell_effect_in(overall, metric), basis, overall
    )


def claims_table(judgements: Iterable[Judgement]) -> Table:
    rows, notes = [], []
    for each in judgements:
        verdicts = (each.as_published, each.fair)
        texts = [text for v in verdicts for text in (v.outcome, v.effect or "untested")]
        tried = len(each.by_reading) > 1
        depends = "yes" if each.depends_on_reading else "no" if tried else "untested"
        rows.append([*map(Entry, [each.claim.text, *texts[:2], depends, *texts[2:]])])
        basis = f"{each.as_published.basis} {each.across_readings}".strip()
        bases = f"The paper's protocol: {basis} Fair: {each.fair.basis}"
        notes.append(f"{each.claim.text}. {each.claim.rule} {bases}")
    columns = [
        Column(label, group, left=True)
        for group in ("The paper's protocol", "fair")
        for label in ("Verdict", "Effect [95% interval]")
    ]
    columns.insert(2, Column("Depends on the reading", "The paper's protocol", left=True))
    title = "Verdicts on the papers' claims"
    return Table("verdicts", title, [Column("Claim", left=True), *columns], rows, notes=notes)
