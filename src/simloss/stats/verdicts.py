"""Better, equivalent, worse or inconclusive: a method against the baseline and its best rival."""

import bisect
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simloss.metrics import Measure, measure
from simloss.stats.estimates import ALPHA, Estimate, Outcome, estimate, tie_step
from simloss.stats.samples import Sample, gain_of

MOST_MORE = 1000  # a larger number would be neither affordable nor a usable forecast


@dataclass(frozen=True)
class Verdict:
    method: str
    against: str
    is_best_rival: bool  # of `against`, which may be the baseline
    metric: Measure
    gain: Estimate  # positive is better; its `count` is of `unit`s
    unit: str  # "data set", "split" or "repeat"
    alpha: float  # this comparison's share of the level
    test_to_train: float
    like_baseline: bool = False  # against another rival: the method is not told from the baseline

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
        if self.outcome != "inconclusive" or math.isnan(self.gain.error + self.gain.rows_error):
            return None
        gain, size = self.gain, abs(self.gain.mean)

        def decides(more: int) -> bool:
            count = gain.count + more
            share = (1 / count + self.test_to_train) / (1 / gain.count + self.test_to_train)
            later = replace(gain, count=count, error=gain.error * math.sqrt(share))
            return later.half_width(self.alpha) < max(size, self.metric.margin - size)

        more = bisect.bisect_left(range(MOST_MORE + 1), True, key=decides)
        return more if more <= MOST_MORE else None


def verdicts(
    scores: pd.DataFrame,
    methods: Sequence[str],
    baseline: str,
    metric: str | Measure,
    *,
    test_to_train: float = 0.0,
    left_out: Mapping[str, np.ndarray] | None = None,
    seeded: bool = True,
    unit: str = "split",
    families: int = 1,
    alpha: float = ALPHA,
) -> list[Verdict]:
    """Each of `methods` against the baseline, then against the best of all other columns.

    `scores` holds one condition: a column a method, and paired rows indexed by data set or by
    (data set, split). Several data sets are the sample; of a single one, its splits are, with
    `test_to_train`, `seeded` and each column's `left_out` as in `Sample`. A method's gaps leave out
    those data sets for it, and a column that lacks one of the method's data sets is no rival.

    Bonferroni's correction shares `alpha` among the verdicts, and among `families` calls whose
    verdicts are read together, such as one for each condition. The best rival is picked on these
    same scores, so its share is divided again among all that it was picked from.
    """
    record = measure(metric) if isinstance(metric, str) else metric
    datasets, names = pd.factorize(scores.index.get_level_values(0))
    values = scores.to_numpy(dtype=float)
    if len(names) > 1:  # NumPy's mean, unlike that of pandas, keeps a gap
        values = np.array([values[datasets == index].mean(axis=0) for index in range(len(names))])
        unit, test_to_train, left_out = "data set", 0.0, None
    if left_out is not None:
        test_to_train = 0.0
    columns = dict(zip(scores.columns, values.T, strict=True))

    def gains(method: str, against: str, rows: np.ndarray) -> np.ndarray:
        theirs = columns[against][rows]
        return record.gain(
            columns[method][rows], theirs, theirs if len(names) > 1 else theirs.mean()
        )

    def estimated(method: str, against: str, rows: np.ndarray) -> Estimate:
        if len(names) > 1:
            return estimate(gains(method, against, rows), bounds=record.gain_bounds)
        ours, theirs = (
            Sample(columns[name][rows], left_out[name] if left_out else None, test_to_train, seeded)
            for name in (method, against)
        )
        return gain_of(ours, theirs, record)

    found = []
    for method in methods:
        rows = np.isfinite(columns[method]) & np.isfinite(columns[baseline])
        if not rows.any():
            continue
        complete = [name for name, column in columns.items() if np.isfinite(column[rows]).all()]
        rivals = [baseline, *(name for name in complete if name not in (method, baseline))]
        best = rivals[int(np.argmax([gains(name, baseline, rows).mean() for name in rivals]))]
        share = alpha / (families * len(methods) * (2 if len(columns) > 2 else 1))
        alike = False
        for against in dict.fromkeys([baseline, best]):
            step = tie_step(gains(method, against, rows))
            gain = replace(estimated(method, against, rows), step=step)
            is_best = against == best and len(rivals) > 1
            level = share if against == baseline else share / (len(rivals) - 1)
            found.append(
                Verdict(method, against, is_best, record, gain, unit, level, test_to_train, alike)
            )
            alike = found[-1].outcome in ("equivalent", "inconclusive")
    return found
