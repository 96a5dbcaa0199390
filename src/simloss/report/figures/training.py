"""Figures with a small panel for each data set: learning curves, searches and reliability."""

import itertools
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from simloss.config.search import candidates
from simloss.metrics.calibration import apply_temperature
from simloss.metrics.probabilities import BINS, confidence_bins
from simloss.report.caveats import chooses_on
from simloss.report.figures import style
from simloss.report.figures.comparisons import heading, picture_title
from simloss.report.figures.style import Picture
from simloss.report.loading import curve_epochs
from simloss.report.names import metric_in_text, series
from simloss.report.pivot import Pivot
from simloss.store.run import Run

Panels = dict[
    tuple[str, str], dict[str, tuple[Any, Any]]
]  # by row and x's name: each method's x, y

_MOST_PANELS = 12  # of a sweep; drawing them takes most of a report's time
_MOST_CHECKS = 4  # rows whose searches and reliability are drawn
_FEWEST_ROWS = 10  # in a bin; the accuracy of fewer is mostly noise
_DASHES = ("solid", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (2, 2.5)))


def curve_pictures(pivot: Pivot) -> Iterator[Picture]:
    """On the test rows if every run stored that, and else on the held-out rows."""
    results = pivot.results
    arrays = {c: results.arrays.get(c.run, {}) for c in pivot.at.values() if not c.prefix}
    cells = [cell for cell, own in arrays.items() if {"curve_test", "curve_held_out"} & own.keys()]
    on_test = all("curve_test" in arrays[cell] for cell in cells)
    array = "curve_test" if on_test else "curve_held_out"
    cells = [cell for cell in cells if array in arrays[cell]]
    metrics = {results[c.run]["metric"]: results.measure(results[c.run]["metric"]) for c in cells}
    panels: Panels = defaultdict(dict)
    for cell in cells:
        run = results[cell.run]
        name = f"Epoch ({metric_in_text(metrics[run['metric']])})" if len(metrics) > 1 else ""
        curve = arrays[cell][array]
        epochs = curve_epochs(max(run.get("trainer.epochs", 0), len(curve)))[: len(curve)]
        panels[cell.row, name][cell.method] = epochs, curve
    if not panels:
        return
    part = "test" if on_test else series(chooses_on(results[cell.run]) for cell in cells)
    score = f"{part} {series(map(metric_in_text, metrics.values()), 'or')}"

    def finish(axes: Axes) -> None:
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
        low, high = axes.get_ylim()
        if high - low < (least := 0.01 * abs(high)):  # or noise would fill the panel
            axes.set_ylim((low + high - least) / 2, (low + high + least) / 2)

    yield _picture(
        pivot,
        "curves",
        picture_title(pivot, "curves", f"{score[0].upper()}{score[1:]} by epoch"),
        "The mean over splits and seeds, of the chosen settings. Each panel has its own scale.",
        dict(itertools.islice(panels.items(), None if pivot.paper else _MOST_PANELS)),
        ("epoch", next(iter(metrics)) if len(metrics) == 1 else "score"),
        ("Epoch", f"Mean {score}"),
        finish,
    )


def search_pictures(pivot: Pivot) -> Iterator[Picture]:
    metric = pivot.results.measure(pivot.metrics[0])
    best: Any = np.nanmax if metric.higher_is_better else np.nanmin
    panels: Panels = defaultdict(dict)
    for row, method, run in _stored(pivot):
        config, scores = run.config, run.arrays.get("held_out_scores")
        if scores is None or config["metric"] != metric.name:
            continue
        tried = candidates(config["grid"], config["protocol"].get("trials"), config["seed"])
        means = scores[:, : config["protocol"].get("search_repeats")].mean(axis=(0, 1), dtype=float)
        for name in pivot.results[run.key]["searched"]:
            values = [each[name] for each in tried]
            x = sorted({str(v): v for v in values}.values(), key=lambda v: (isinstance(v, str), v))
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # all diverged
                y = [float(best(means[[v == value for v in values]])) for value in x]
            panels[row, name][method] = x, y
    if not panels:
        return
    score = f"{series(map(chooses_on, pivot.runs))} {metric_in_text(metric)}"
    yield _picture(
        pivot,
        "search",
        f"Mean {score} against each searched setting",
        "The other settings are at their best. A line that is best at its end asks for a wider "
        "search, and a gap is a candidate that diverged.",
        dict(itertools.islice(panels.items(), _MOST_PANELS)),
        ("value", metric.name),
        ("", f"Mean {score}"),
        None,
    )


def reliability_pictures(pivot: Pivot) -> Iterator[Picture]:
    plain: Panels = defaultdict(dict)
    scaled: Panels = defaultdict(dict)
    for row, method, run in _stored(pivot):
        for panels, array in ((plain, "probabilities"), (scaled, "temperatures")):
            if f"{array}_0" in run.arrays:
                panels[row, ""][method] = _reliability(run, scaled=panels is scaled)

    def finish(axes: Axes) -> None:
        axes.plot([0, 1], [0, 1], color=style.GREY, linewidth=0.8, linestyle="dashed")
        axes.set_xticks([0, 0.5, 1])

    for panels, suffix, when in (
        (plain, "", ""),
        (scaled, "_scaled", " after temperature scaling"),
    ):
        if panels:
            yield _picture(
                pivot,
                f"reliability{suffix}",
                f"Reliability{when}",
                f"The test rows of all splits, in {BINS} bins of their top probability; bins of "
                f"fewer than {_FEWEST_ROWS} are left out. Below the diagonal is overconfident.",
                panels,
                ("confidence", "accuracy"),
                ("Confidence", f"Accuracy{when}"),
                finish,
            )


def _stored(pivot: Pivot) -> Iterator[tuple[str, str, Run]]:
    """The stored runs of the first rows."""
    for row, cells in itertools.islice(pivot.by_row.items(), _MOST_CHECKS):
        for cell in cells:
            if cell.splits and not cell.control:
                run = pivot.results.stored(pivot.results[cell.run])
                if run and run.key == cell.run:
                    yield row, cell.method, run


def _reliability(run: Run, *, scaled: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each bin's mean confidence and accuracy, over all splits and repeats together."""
    totals = []
    for split in (choice["split"] for choice in run.choices):
        probabilities = run.arrays[f"probabilities_{split}"]
        if scaled:
            probabilities = apply_temperature(probabilities, run.arrays[f"temperatures_{split}"])
        totals.append(
            np.sum(confidence_bins(run.arrays[f"test_targets_{split}"], probabilities), 1)
        )
    bins = np.sum(totals, axis=0)
    rows, hits, confidence = bins[:, bins[0] >= _FEWEST_ROWS]
    return confidence / rows, hits / rows


def _picture(
    pivot: Pivot,
    view: str,
    title: str,
    caption: str,
    panels: Panels,
    columns: tuple[str, str],
    labels: tuple[str, str],
    finish: Callable[[Axes], None] | None,
) -> Picture:
    """Without `finish`, x holds a setting's values, which are spaced evenly."""

    def numbers() -> pd.DataFrame:
        points = [
            (title, method, name, x, float(y))
            for (row, name), lines in panels.items()
            for title in [pivot.marked(row)]
            for method, line in lines.items()
            for x, y in zip(*line, strict=True)
        ]
        frame = pd.DataFrame(points, columns=["dataset", "method", "setting", *columns])
        return frame.drop(columns="setting") if finish else frame

    def draw() -> Figure:
        titles = [pivot.marked(row) for row, _ in panels]
        figure, all_axes = style.small_multiples(titles, named_x=any(name for _, name in panels))
        colours, handles = style.colours(pivot.colours), {}
        places = {method: place for place, method in enumerate(colours)}
        for axes, ((_, name), lines) in zip(all_axes, panels.items(), strict=True):
            ticks = {} if finish else _evenly_spaced(axes, lines)
            for method, (x, y) in lines.items():
                (handles[method],) = axes.plot(
                    x if finish else [ticks[str(value)] for value in x],
                    y,
                    color=colours[method],
                    linestyle=_DASHES[places[method] % len(_DASHES)],
                    marker="" if view == "curves" and len(x) > 1 else "o",
                    markersize=2.5,
                    linewidth=1.1,
                )
            axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
            axes.ticklabel_format(axis="y", useOffset=False)
            axes.set_xlabel(style.wrapped(name, 26), size="small", labelpad=2)
            if finish:
                finish(axes)
        if labels[0] and not any(name for _, name in panels):
            figure.supxlabel(labels[0])
        figure.supylabel(style.fitted(labels[1], figure.get_figheight() - 0.3))
        style.legend(figure, {m: handles[m] for m in colours if m in handles}, heading(pivot))
        return figure

    shown, rows = len({row for row, _ in panels}), len({cell.row for cell in pivot.filled})
    cut = (
        f" It shows {shown} of the table's {rows} rows; --where picks others."
        if shown < rows
        else ""
    )
    return Picture(f"{pivot.name}_{view}", title, caption + cut, draw, numbers)


def _evenly_spaced(axes: Axes, lines: dict[str, tuple[Any, Any]]) -> dict[str, int]:
    """A grid may hold zero, span decades or list words, so no scale suits them all."""
    values = {str(value): value for x, _ in lines.values() for value in x}.values()
    ordered = sorted(values, key=lambda value: (isinstance(value, str), value))
    labels = [f"{v:.3g}" if isinstance(v, float) else style.wrapped(str(v), 12) for v in ordered]
    step = -(-len(ordered) // 4)
    axes.set_xticks(range(0, len(ordered), step), labels[::step])
    return {str(value): place for place, value in enumerate(ordered)}
