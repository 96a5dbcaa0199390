"""A verdict, and the rule for a claim that something gains on average."""

from dataclasses import dataclass

from simloss.report.effects import FEWEST_DATASETS, MARGIN
from simloss.stats.estimates import Estimate

HOLDS, FAILS, INCONCLUSIVE = "holds", "does not hold", "inconclusive"


@dataclass(frozen=True)
class Verdict:
    outcome: str
    effect: str = ""  # its size and interval; empty if no run bears on the claim
    basis: str = "No runs with the original data, full budget and default settings yet."


@dataclass(frozen=True)
class Claim:
    text: str
    rule: str
    as_published: Verdict  # under the paper's own protocol
    fair: Verdict


NOT_RUN = Verdict(INCONCLUSIVE)


def judge_gain(over_datasets: Estimate) -> str:
    """A gain holds if it is above zero, and fails if it is certainly smaller than the margin."""
    low, high = over_datasets.interval
    if over_datasets.count < FEWEST_DATASETS:
        return INCONCLUSIVE
    if high < MARGIN:
        return FAILS
    return HOLDS if low > 0 else INCONCLUSIVE
