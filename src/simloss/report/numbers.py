"""How scores and gains are printed. CSV files hold gains as shares, not in points."""

import math

import numpy as np

from simloss.metrics import Measure, digits_or
from simloss.report.table import Entry


def in_percent(metric: Measure) -> bool:
    """Whether the metric is a share from 0 to 1, so that its gains are in points."""
    return metric.bounds == (0, 1)


def gain_unit(metric: Measure) -> str:
    """To follow the metric's name in a heading."""
    return ", in points" if in_percent(metric) else ""


def gain_scale(metric: Measure) -> int:
    return 100 if in_percent(metric) or metric.relative else 1


def spell_gain(value: float, metric: Measure) -> str:
    if metric.relative:
        return f"{value:+z.1%}"
    return f"{value * gain_scale(metric):+z.{digits_or(2 if in_percent(metric) else 4)}f}"


def spell_interval(interval: tuple[float, float], metric: Measure) -> str:
    if math.isnan(interval[0]):
        return "[no interval]"
    return f"[{spell_gain(interval[0], metric)}, {spell_gain(interval[1], metric)}]"


def spell_effect(value: float, interval: tuple[float, float], metric: Measure) -> str:
    unit = " points" if in_percent(metric) else ""
    return f"{spell_gain(value, metric)}{unit} {spell_interval(interval, metric)}"


def spell_margin(metric: Measure) -> str:
    margin = metric.margin
    if in_percent(metric):
        return "1 point" if margin == 0.01 else f"{100 * margin:g} points"
    return f"{margin:.0%} of the baseline's score" if metric.relative else f"{margin:g}"


def gain_entry(value: float, interval: tuple[float, float], metric: Measure) -> Entry:
    fields: dict[str, float | str] = {"mean": value, "low": interval[0], "high": interval[1]}
    return Entry(spell_gain(value, metric), spell_interval(interval, metric), fields=fields)


def score_entry(sample: np.ndarray, metric: Measure, *, percent: bool = False) -> Entry:
    """The mean ± the sample standard deviation. `percent` applies to shares only."""
    mean, spread = float(sample.mean()), float(sample.std(ddof=1)) if len(sample) > 1 else math.nan
    scale = 100 if percent and in_percent(metric) else 1
    spec = f".{digits_or(2) if scale > 1 else metric.digits}f"
    detail = f"± {scale * spread:{spec}}" if math.isfinite(spread) else ""
    return Entry(
        format(scale * mean, spec), detail, fields={"mean": scale * mean, "sd": scale * spread}
    )
