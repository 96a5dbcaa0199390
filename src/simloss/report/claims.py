"""A claim, its verdicts, and the rule for a claim that one loss beats another."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from simloss.metrics import measure
from simloss.report import effects
from simloss.report.evidence import Evidence, Result
from simloss.report.grid import Grid
from simloss.report.table import Column, Entry, Table
from simloss.stats.estimates import Estimate, estimate
from simloss.text import counted

HOLDS, FAILS, INCONCLUSIVE = "holds", "does not hold", "inconclusive"

Grids = Mapping[str, Grid]  # by the table's key in paper.yaml
Pairs = dict[tuple[str, str], tuple[Result, Result]]  # by a row's data set and label


@dataclass(frozen=True)
class Verdict:
    outcome: str
    effect: str = ""  # its size and interval; empty if no run bears on the claim
    basis: str = "No runs with the original data, full budget and default settings yet."

    def clause(self, where: str = "", *, brief: bool = False) -> str:
        if not self.effect:
            return f"is untested{where}"
        verb = "is inconclusive" if self.outcome == INCONCLUSIVE else self.outcome
        return verb + where + ("" if brief else f" ({self.effect})")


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

    def sentence(self, *, brief: bool = False) -> str:
        text, paper, fair = self.claim.text, self.as_published, self.fair
        if paper is fair:
            return f'"{text}" {paper.clause(brief=brief)}.'
        if paper.clause(brief=brief) == fair.clause(brief=brief):
            return f'"{text}" {paper.clause(" under both protocols", brief=brief)}.'
        first = paper.clause(" under the paper's protocol", brief=brief)
        return f'"{text}" {first} and {fair.clause(" under the fair one", brief=brief)}.'


def judge_gain(over_datasets: Estimate, metric: str) -> str:
    """A gain holds if it is above zero, and fails if it is certainly smaller than the margin."""
    low, high = over_datasets.interval
    if over_datasets.count < effects.FEWEST_DATASETS:
        return INCONCLUSIVE
    if high < measure(metric).margin:
        return FAILS
    return HOLDS if low > 0 else INCONCLUSIVE


def pairs(grids: Iterable[Grid], loss: str, rival: str) -> Pairs:
    """The two losses' runs in each row where both may count towards a verdict."""
    return {
        (row.dataset, f"{pair[0].cell.model} {row.variant}"): pair
        for grid in grids
        for row in grid.rows
        for ours in grid.columns_of(loss)
        for theirs in grid.columns_of(rival)
        if ours.group == theirs.group and (pair := grid.admissible(row, ours, theirs))
    }


def gains_by_dataset(found: Pairs, metric: str) -> dict[str, list[Estimate]]:
    gains: dict[str, list[Estimate]] = {}
    for (dataset, _), pair in found.items():
        if gain := effects.gain(*pair, metric):
            gains.setdefault(dataset, []).append(gain)
    return gains


def mean_gain(gains: list[Estimate]) -> float:
    """Rows that share a data set are not independent, so they count once."""
    return sum(gain.mean for gain in gains) / len(gains)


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
    if len(gains) < effects.FEWEST_DATASETS:
        basis += f" A verdict needs {effects.FEWEST_DATASETS} data sets."
    elif overall.outcome(margin) == "equivalent":
        basis += " On average the two are practically equivalent."
    return Verdict(judge_gain(overall, metric), effects.spell_effect_in(overall, metric), basis)


def verdicts_table(judgements: Iterable[Judgement]) -> Table:
    rows, notes = [], []
    for each in judgements:
        verdicts = (each.as_published, each.fair)
        texts = [text for v in verdicts for text in (v.outcome, v.effect or "untested")]
        rows.append([Entry(each.claim.text), *map(Entry, texts)])
        bases = f"The paper's protocol: {each.as_published.basis} Fair: {each.fair.basis}"
        notes.append(f"{each.claim.text}. {each.claim.rule} {bases}")
    columns = [
        Column(label, group, left=True)
        for group in ("The paper's protocol", "fair")
        for label in ("Verdict", "Effect [95% interval]")
    ]
    title = "Verdicts on the papers' claims"
    return Table("verdicts", title, [Column("Claim", left=True), *columns], rows, notes=notes)
