"""Better, equivalent, worse or inconclusive: a method against the baseline and its best rival."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from simloss.metrics import Measure, measure
from simloss.stats.estimates import ALPHA, Estimate, Outcome, estimate

MOST_MORE = 1000  # a larger number would be neither affordable nor a usable forecast


@dataclass(frozen=True)
class Verdict:
    method: str
    against: str
    is_baseline: bool  # what `against` is; the baseline may be the best rival too
    is_best_rival: bool
    metric: Measure
    gain: Estimate  # positive is better; its `count` is of `unit`s
    unit: str  # "data set", "split" or "repeat"
    alpha: float  # this comparison's share of the level
    test_to_train: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.gain.interval_at(self.alpha)

    @property
    def outcome(self) -> Outcome:
        return self.gain.outcome(self.metric.margin, self.alpha)

    @property
    def more(self) -> int | None:
        """How many more units would decide it, if the mean and the spread stayed as they are.

        None if it is decided, if there is no spread to go by, or if MOST_MORE would not do.
        """
        if self.outcome != "inconclusive" or math.isnan(self.gain.error):
            return None
        counts = self.gain.count + np.arange(MOST_MORE + 1)
        shares = 1 / counts + self.test_to_train
        errors = self.gain.error * np.sqrt(shares / shares[0])
        reaches = special.stdtrit(counts - 1, 1 - self.alpha / 2) * errors
        size = abs(self.gain.mean)
        decided = reaches < max(size, self.metric.margin - size)
        return int(decided.argmax()) if decided.any() else None


def verdicts(
    scores: pd.DataFrame,
    methods: Sequence[str],
    baseline: str,
    metric: str,
    *,
    test_to_train: float = 0.0,
    unit: str = "split",
    families: int = 1,
    alpha: float = ALPHA,
) -> list[Verdict]:
    """Each of `methods` against the baseline, then against the best of all other columns.

    `scores` holds one condition: a column a method, and paired rows indexed by data set or by
    (data set, split). Several data sets are the sample; of a single one, its splits are, with
    `test_to_train` as in `estimate`. A method's gaps leave out those data sets for it, and a
    column that lacks one of the method's data sets is no rival.

    Bonferroni's correction shares `alpha` among the verdicts, and among `families` calls whose
    verdicts are read together, such as one for each condition. The best rival is picked on these
    same scores, so its share is divided again among all that it was picked from.
    """
    record = measure(metric)
    several = scores.index.get_level_values(0).nunique() > 1
    scores = scores.where(np.isfinite(scores))
    if several:
        gaps = scores.isna().groupby(level=0).any()
        scores, unit, test_to_train = scores.groupby(level=0).mean().mask(gaps), "data set", 0.0
    each = 1 if scores.shape[1] == 2 else 2
    found = []
    for method in methods:
        paired = scores.dropna(subset=[method, baseline]).dropna(axis="columns")
        if paired.empty:
            continue
        rivals = [baseline, *(name for name in paired if name not in (method, baseline))]
        leads = [_gains(paired[name], paired[baseline], record, several).mean() for name in rivals]
        best = rivals[int(np.argmax(leads))]
        share = alpha / (families * len(methods) * each)
        for against in dict.fromkeys([baseline, best]):
            gains = _gains(paired[method], paired[against], record, several)
            gain = estimate(gains, test_to_train=test_to_train)
            roles = against == baseline, against == best and len(rivals) > 1
            level = share if against == baseline else share / (len(rivals) - 1)
            found.append(Verdict(method, against, *roles, record, gain, unit, level, test_to_train))
    return found


def _gains(ours: pd.Series, theirs: pd.Series, record: Measure, own_scales: bool) -> np.ndarray:
    scale = theirs.to_numpy() if own_scales else theirs.mean()
    return record.gain(ours.to_numpy(), theirs.to_numpy(), scale)
