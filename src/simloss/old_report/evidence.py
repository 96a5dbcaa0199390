"""What a report is made from: each run cut down to its scores, a few facts and a mean curve."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from simloss.old_report.diagnostics import Searches, reliability, searches
from simloss.store.run import Cell, Run, parse_variant, spell_variant

CURVE_POINTS = 100
_SPLIT_SETTINGS = ("scheme", "splits", "test_fraction", "shuffle", "max_rows")
_SETUP = {
    "protocol": "scheme test_fraction validation_fraction inner_folds shuffle select_on select_per "
    "epoch max_rows max_train_rows",
    "dataset": "split",
    "condition": "noise pairs imbalance rows",
    "trainer": "optimizer schedule",
}
PACKAGES = ("simloss", "python", "torch", "scikit-learn", "numpy")


@dataclass(frozen=True)
class Facts:
    origin: str
    note: str  # how a stand-in differs
    task: str
    rows: int
    features: int
    classes: int
    imbalance: float  # the largest class over the smallest
    chosen_by: str
    splitting: str  # equal for two runs on one data set when their splits are the same
    test_to_train: float
    seconds: float
    candidates: int
    epochs: int
    gamma_s: str  # chosen in each split
    at_edge: int  # how many splits chose a value at the grid's edge
    settings: str  # the model's and the loss's arguments, spelt as a variant
    study: str
    warnings: int
    hardware: str
    device: str
    commit: str
    label: str = ""  # the loss's own
    checksum: str = ""  # of the data
    split_by: str = ""  # "group" or "time", where a column decides the splits
    # For the methods paragraph; each is spelt as a variant
    setup: str = ""  # of the protocol, the condition and the optimizer
    searched: str = ""
    versions: str = ""


@dataclass(frozen=True, eq=False)
class Result:
    cell: Cell
    key: str
    facts: Facts
    scores: dict[str, np.ndarray]  # (splits, repeats) for each metric
    curve: np.ndarray | None = None  # the mean held-out score at `curve_epochs`
    study: dict[str, np.ndarray] = field(default_factory=dict)
    # A reference folder holds none of the rest.
    searches: Searches = field(default_factory=dict)
    reliability: np.ndarray | None = None
    scaled_reliability: np.ndarray | None = None
    stale: str = ""  # why training it again would give another result

    def sample(self, metric: str) -> np.ndarray | None:
        """One value for each split, or for each repeat where there is a single split."""
        if metric == "seconds":  # for one network: a stack's members share its time equally
            fits = max((scores.size for scores in self.scores.values()), default=1)
            return np.array([self.facts.seconds / (fits * self.facts.candidates)])
        if metric not in self.scores:
            return None
        scores = self.scores[metric]
        return scores.mean(axis=1) if len(scores) > 1 else scores[0]

    def mean(self, metric: str) -> float:
        sample = self.sample(metric)
        return math.nan if sample is None else float(sample.mean())

    @property
    def splits(self) -> int:
        return max(map(len, self.scores.values()), default=0)

    def first_splits(self, count: int | None) -> "Result":
        """As if run with fewer splits, since a random hold-out does not depend on their number."""
        scheme, _, *rest = self.facts.splitting.split()
        at_random = scheme == "holdout" and self.facts.split_by != "time"
        if not at_random or count is None or count >= self.splits:
            return self
        splitting = " ".join([scheme, str(count), *rest])
        facts = replace(
            self.facts, splitting=splitting, seconds=self.facts.seconds * count / self.splits
        )
        return replace(self, facts=facts, scores={m: s[:count] for m, s in self.scores.items()})

    @property
    def overlap(self) -> float:
        """The correction that `sample` needs; repeats of one split are independent."""
        return self.facts.test_to_train if self.splits > 1 else 0.0

    @property
    def curve_epochs(self) -> np.ndarray:
        return _thinned(self.facts.epochs) + 1


@dataclass
class Evidence:
    results: list[Result]
    # By run key, (rows, 3): t-SNE's x and y, NaN after a collapse, and the class
    maps: Mapping[str, np.ndarray] = field(default_factory=dict)
    images: dict[str, list[np.ndarray]] = field(default_factory=dict)  # samples of data sets

    def study(self, array: str) -> dict[str, np.ndarray]:
        """The arrays of the stored study that has this one; empty if none has."""
        return next((result.study for result in self.results if array in result.study), {})


def data_variant(result: Result) -> str:
    settings = parse_variant(result.cell.variant)
    return spell_variant({k: v for k, v in settings.items() if k.startswith("dataset.")})


def condition_variant(result: Result) -> str:
    """Empty for a clean run."""
    settings = parse_variant(result.cell.variant)
    return spell_variant({k: v for k, v in settings.items() if is_condition(k)})


def is_condition(key: str) -> bool:
    return key.partition(".")[0] == "condition"


def score_arrays(scores: Iterable[Mapping[str, Any]]) -> dict[str, np.ndarray]:
    """Records of split, repeat, metric and value as a (splits, repeats) array for each metric."""
    records = list(scores)
    shape = [1 + max((score[axis] for score in records), default=0) for axis in ("split", "repeat")]
    arrays = {
        metric: np.full(shape, np.nan) for metric in dict.fromkeys(s["metric"] for s in records)
    }
    for score in records:
        arrays[score["metric"]][score["split"], score["repeat"]] = score["value"]
    return arrays


def digest(run: Run, stale: str = "") -> Result:
    curves = run.arrays.get("curve_held_out")
    curve = None
    if curves is not None and curves.size:
        members = np.ma.masked_invalid(curves.reshape(-1, curves.shape[-1]).astype(float))
        curve = members.mean(axis=0).filled(np.nan)[_thinned(curves.shape[-1])]
    epochs = curves.shape[-1] if curves is not None else 0
    study = {} if run.scores else run.arrays
    return Result(
        run.cell,
        run.key,
        _facts(run, epochs),
        score_arrays(run.scores),
        curve,
        study,
        searches(run),
        reliability(run, scaled=False),
        reliability(run, scaled=True),
        stale,
    )


def _thinned(epochs: int) -> np.ndarray:
    return np.linspace(0, epochs - 1, min(epochs, CURVE_POINTS)).round().astype(int)


def _facts(run: Run, epochs: int) -> Facts:
    config, data, choices = run.config, run.data, run.choices
    protocol, source = config.get("protocol") or {}, config.get("dataset") or {}
    packages = run.provenance.get("packages") or {}
    counts = [count for count in data.get("class_counts") or [] if count]
    ratios = [choice["test_rows"] / choice["train_rows"] for choice in choices]
    gammas = [choice["settings"].get("gamma_s") for choice in choices]
    splitting = [*map(protocol.get, _SPLIT_SETTINGS), config.get("seed"), data.get("rows")]
    return Facts(
        origin=data["origin"],
        note=data.get("note") or "",
        task=data.get("task") or "",
        rows=data.get("rows") or 0,
        features=math.prod(data.get("shape") or [0]),
        classes=len(counts),
        imbalance=round(max(counts) / min(counts), 4) if counts else 0.0,
        chosen_by=config.get("metric") or "",
        splitting=" ".join(map(str, splitting)),
        test_to_train=round(float(np.mean(ratios)), 6) if ratios else 0.0,
        seconds=round(run.own_seconds, 4),
        candidates=math.prod(len(values) for values in (config.get("grid") or {}).values()),
        epochs=epochs,
        gamma_s=" ".join(f"{gamma:.3g}" for gamma in gammas if gamma is not None),
        at_edge=sum(bool(choice.get("at_edge")) for choice in choices),
        settings=spell_variant(_settings(config)),
        study=config.get("study") or "",
        warnings=len(run.warnings),
        hardware=run.provenance.get("hardware") or "",
        device=run.provenance.get("device") or "cpu",
        commit=run.provenance.get("commit") or "",
        label=(config.get("loss") or {}).get("label") or "",
        checksum=data.get("checksum") or "",
        split_by=next((key for key in ("group", "time") if source.get(key)), ""),
        setup=spell_variant(_setup(config)),
        searched=spell_variant(
            {
                name: ", ".join(f"{v:.3g}" if isinstance(v, float) else str(v) for v in values)
                for name, values in (config.get("grid") or {}).items()
                if len(values) > 1
            }
        ),
        versions=spell_variant({name: packages[name] for name in PACKAGES if name in packages}),
    )


def _setup(config: Mapping[str, Mapping[str, object] | None]) -> dict[str, str]:
    found = {
        key: (config.get(part) or {}).get(key) for part in _SETUP for key in _SETUP[part].split()
    }
    return {key: str(value) for key, value in found.items() if value is not None}


def _settings(config: dict[str, Any]) -> dict[str, str]:
    """The values that a variant leaves out when they are the default."""
    trainer = config.get("trainer") or {}
    found = {f"trainer.{name}": trainer.get(name) for name in ("epochs", "batch_size")}
    for part in ("model", "loss"):
        arguments = (config.get(part) or {}).get("arguments") or {}
        found |= {f"{part}.{name}": value for name, value in arguments.items()}
    return {
        key: str(value).lower() if isinstance(value, bool) else str(value)
        for key, value in found.items()
        if isinstance(value, int | float) or (isinstance(value, str) and value.isidentifier())
    }
