"""Figures with a small panel for each data set: learning curves, searches and reliability."""

import itertools
import math
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from simloss.config.search import candidates
from simloss.metrics.calibration import apply_temperature
from simloss.metrics.probabilities import BINS, confidence_bins
from simloss.report.caveats import chooses_on
from simloss.report.figures import style
from simloss.report.figures.comparisons import blank, picture
from simloss.report.figures.style import Picture
from simloss.report.formats import printable
from simloss.report.loading import curve_epochs
from simloss.report.names import metric_in_text, series
from simloss.report.pivot import Pivot
from simloss.store.run import Run

_MOST_PANELS = 12  # of a sweep; drawing them takes most of a report's time
_MOST_CHECKS = 4  # rows whose searches and reliability are drawn
_FEWEST_ROWS = 10  # in a bin; the accuracy of fewer is mostly noise
_DASHES = ("solid", "dashed", "dotted", "dashdot")


class _Curve(NamedTuple):
    dataset: str
    method: str
    setting: str  # what x is; with the data set, it names the panel
    x: Any
    y: Any


def curve_pictures(pivot: Pivot) -> Iterator[Picture]:
    """On the test rows if every run stored that, and else on the held-out rows."""
    results = pivot.results
    arrays = {c: results.arrays.get(c.run, {}) for c in pivot.at.values() if not c.prefix}
    on_test = all("curve_test" in own for own in arrays.values() if "curve_held_out" in own)
    array = "curve_test" if on_test else "curve_held_out"
    runs = {cell: results[cell.run] for cell, own in arrays.items() if array in own}
    metrics = {r["metric"]: metric_in_text(results.measure(r["metric"])) for r in runs.values()}
    curves = []
    for cell, run in runs.items():
        y = arrays[cell][array]
        x = curve_epochs(max(run.get("trainer.epochs", 0), len(y)))[: len(y)]
        label = f"Epoch ({metrics[run['metric']]})" if len(metrics) > 1 else "Epoch"
        curves.append(_Curve(pivot.marked(cell.row), cell.method, label, x, y))
    part = "test" if on_test else series(map(chooses_on, runs.values()))
    score = f"Mean {part} {series(metrics.values(), 'or')}"
    caption = "The mean over splits and seeds, of the chosen settings."
    columns = {"x": "epoch", "y": next(iter(metrics)) if len(metrics) == 1 else "score"}
    yield from _pictures(pivot, "curves", score, caption, curves, columns)


def search_pictures(pivot: Pivot) -> Iterator[Picture]:
    metric, curves = pivot.results.measure(pivot.metrics[0]), []
    for row, method, run in _stored(pivot):
        config, scores = run.config, run.arrays.get("held_out_scores")
        if scores is None or config["metric"] != metric.name:
            continue
        tried = candidates(config["grid"], config["protocol"].get("trials"), config["seed"])
        means = scores[:, : config["protocol"].get("search_repeats")].mean(axis=(0, 1), dtype=float)
        for name in pivot.results[run.key]["searched"]:
            values = [v if isinstance(v := each[name], int | float) else str(v) for each in tried]
            best = pd.Series(means).groupby(values).agg("max" if metric.higher_is_better else "min")
            curves.append(_Curve(row, method, name, list(best.index), list(best)))
    score = f"Mean {series(map(chooses_on, pivot.runs))} {metric_in_text(metric)}"
    caption = (
        "Against each searched setting, with the others at their best. A line that is best at its "
        "end asks for a wider search, and a gap is a candidate that diverged."
    )
    columns = {"setting": "setting", "x": "value", "y": metric.name}
    yield from _pictures(pivot, "search", score, caption, curves, columns)


def reliability_pictures(pivot: Pivot) -> Iterator[Picture]:
    caption = (
        f"The test rows of all splits, in {BINS} bins of their top probability; bins of fewer "
        f"than {_FEWEST_ROWS} are left out. Below the diagonal is overconfident."
    )
    stored, columns = list(_stored(pivot)), {"x": "confidence", "y": "accuracy"}
    for view, array, score in (
        ("reliability", "probabilities_0", "Accuracy"),
        ("reliability_scaled", "temperatures_0", "Accuracy after temperature scaling"),
    ):
        curves = [
            _Curve(row, method, "Confidence", *_reliability(run, scaled=view != "reliability"))
            for row, method, run in stored
            if array in run.arrays
        ]
        yield from _pictures(pivot, view, score, caption, curves, columns)


def _stored(pivot: Pivot) -> Iterator[tuple[str, str, Run]]:
    """The stored runs of the first rows."""
    rows = list(pivot.by_row)[:_MOST_CHECKS]
    for cell in (cell for cell in pivot.filled if cell.row in rows and cell.splits):
        if (run := pivot.results.stored(pivot.results[cell.run])) and run.key == cell.run:
            yield pivot.marked(cell.row), cell.method, run


def _reliability(run: Run, *, scaled: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each bin's mean confidence and accuracy, over all splits and repeats together."""
    bins = np.zeros((3, BINS))
    for split in (choice["split"] for choice in run.choices):
        probabilities = run.arrays[f"probabilities_{split}"]
        if scaled:
            probabilities = apply_temperature(probabilities, run.arrays[f"temperatures_{split}"])
        bins += np.sum(confidence_bins(run.arrays[f"test_targets_{split}"], probabilities), 1)
    rows, hits, confidence = bins[:, bins[0] >= _FEWEST_ROWS]
    return confidence / rows, hits / rows


def _pictures(
    pivot: Pivot, view: str, score: str, caption: str, curves: list[_Curve], columns: dict[str, str]
) -> Iterator[Picture]:
    """None without curves. `columns` says which of their fields the CSV file has, and as what."""
    if not curves:
        return
    every = pd.DataFrame(curves).groupby(["dataset", "setting"], sort=False)
    panels = [panel for _, panel in itertools.islice(every, None if pivot.paper else _MOST_PANELS)]
    points = pd.concat(panels).explode(["x", "y"]).dropna(subset="x").astype({"y": float})
    numbers = points[["dataset", "method", *columns]].rename(columns=columns)
    if (shown := points["dataset"].nunique()) < (rows := len({c.row for c in pivot.filled})):
        caption += f" It shows {shown} of the table's {rows} rows; --where picks others."
    subject = f"{score} by {columns['x']}"
    yield picture(
        pivot, view, subject, caption, lambda: _draw(pivot, view, panels, score), numbers.copy
    )


def _draw(pivot: Pivot, view: str, panels: list[pd.DataFrame], score: str) -> Figure:
    across = min(len(panels), 5 if len(panels) > _MOST_PANELS else 4, int(style.width() / 1.2))
    down = math.ceil(len(panels) / across)
    figure, colours = blank(pivot, min(0.6 + 1.5 * down, 8.5)), style.colours(pivot.colours)
    dashes, handles = dict(zip(colours, itertools.cycle(_DASHES))), {}
    for index, panel in enumerate(panels):
        axes = figure.add_subplot(down, across, index + 1)
        axes.locator_params(nbins=3)
        # A grid may hold zero, span decades or list words, so its values are spaced evenly.
        grid = list(panel["x"].explode().factorize(sort=True)[1]) if view == "search" else []
        for _, method, _, x, y in panel.itertuples(index=False):
            marker = "" if view == "curves" and len(x) > 1 else "o"
            x = [grid.index(value) for value in x] if grid else x
            (handles[method],) = axes.plot(
                x, y, c=colours[method], ls=dashes[method], marker=marker
            )
        if grid:
            ticks = range(0, len(grid), math.ceil(len(grid) / 3))
            names = [f"{v:.3g}" if isinstance(v, float) else printable(str(v)) for v in grid]
            axes.set_xticks(ticks, names[:: ticks.step])
        if view.startswith("reliability"):
            axes.plot([0, 1], [0, 1], color=style.GREY, linewidth=0.6)
        # A fixed `y` spares matplotlib its slow search for the title's place.
        axes.set_title(style.wrapped(panel["dataset"].iloc[0], 0.8 / across), y=1)
        if (label := panel["setting"].iloc[0]) != "Epoch" or index >= len(panels) - across:
            axes.set_xlabel(style.wrapped(label, 1 / across), size="small")
    figure.supylabel(textwrap.fill(score, 28 * down), size="small")
    style.legend(figure, handles)
    return figure
