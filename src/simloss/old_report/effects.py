"""The rules that were fixed before any result, and the gain of one run over another."""

import math

import numpy as np

from simloss.metrics import digits_or, measure
from simloss.old_report.evidence import Result, condition_variant
from simloss.old_report.names import metric_in_text
from simloss.old_report.table import Entry
from simloss.stats.estimates import Estimate, estimate
from simloss.store.run import parse_variant

MARGIN = measure("accuracy").margin
FEWEST_DATASETS = 3  # for any statement about data sets in general
STAND_IN, REDUCED, CHANGED = "†", "‡", "§"
STALE, MAJORITY = "!", "¶"
CLEAN = "clean"
OUTCOME_TONES = {"better": "good", "worse": "bad", "equivalent": "same", "inconclusive": ""}


def changed_settings(result: Result, expected: str = "") -> dict[str, str]:
    """The run's settings that its place in a table does not ask for."""
    asked = parse_variant(expected)
    if result.facts.origin != "original":  # another extractor is what makes it a stand-in
        asked["dataset.extractor"] = ""
    return {k: v for k, v in parse_variant(result.cell.variant).items() if k not in asked}


def caveats(result: Result, expected: str = "") -> dict[str, str]:
    """Each reason, by its mark, that keeps a run out of the verdicts."""
    found = {}
    if result.facts.origin != "original":
        found[STAND_IN] = "stand-in data"
    if result.cell.budget != "full":
        found[REDUCED] = f"budget={result.cell.budget}"
    if changed := changed_settings(result, expected):
        found[CHANGED] = ", ".join(f"{key}={value}" for key, value in changed.items())
    return found


def gain(
    result: Result | None, baseline: Result | None, metric: str, *, corrected: bool = True
) -> Estimate | None:
    """How much better `result` is, split by split; None unless the two share their splits."""
    if result is None or baseline is None or _split_identity(result) != _split_identity(baseline):
        return None
    ours, theirs = result.sample(metric), baseline.sample(metric)
    if ours is None or theirs is None or ours.shape != theirs.shape:
        return None
    gains = measure(metric).gain(ours, theirs, theirs.mean())
    if not np.isfinite(gains).all():
        return None
    return estimate(gains, test_to_train=baseline.overlap if corrected else 0.0)


def share_at_chance(result: Result) -> float:
    """The share of fits whose balanced accuracy is within the margin of the majority class's."""
    chance = result.scores.get("majority_balanced_accuracy", 1 / max(result.facts.classes, 1))
    return float(np.mean(result.scores["balanced_accuracy"] <= chance + MARGIN))


def predicts_majority(result: Result) -> bool:
    """Whether every fit scores exactly as the training part's largest class does."""
    return all(
        f"majority_{name}" in result.scores
        and np.allclose(result.scores[name], result.scores[f"majority_{name}"], rtol=0, atol=1e-9)
        for name in ("accuracy", "balanced_accuracy")
    )


def spell_gain(value: float, metric: str) -> str:
    return f"{value:+z.1%}" if measure(metric).relative else f"{value:+z.{digits_or(4)}f}"


def spell_bounds(interval: tuple[float, float], metric: str) -> str:
    low, high = interval
    if math.isnan(low):
        return "[no interval]"
    return f"[{spell_gain(low, metric)}, {spell_gain(high, metric)}]"


def spell_effect(effect: Estimate, metric: str) -> str:
    return f"{spell_gain(effect.mean, metric)} {spell_bounds(effect.interval, metric)}"


def spell_effect_in(effect: Estimate, metric: str) -> str:
    """With its metric; "MSE +2%" would read as a rise."""
    return f"{metric_in_text(metric)} gain {spell_effect(effect, metric)}"


def gain_entry(mean: float, interval: tuple[float, float], metric: str) -> Entry:
    fields: dict[str, float | str] = {"mean": mean, "low": interval[0], "high": interval[1]}
    return Entry(spell_gain(mean, metric), spell_bounds(interval, metric), fields=fields)


def _split_identity(result: Result) -> tuple[str, ...]:
    cell, facts = result.cell, result.facts
    condition = condition_variant(result)
    return cell.dataset, cell.protocol, cell.budget, facts.origin, facts.splitting, condition
