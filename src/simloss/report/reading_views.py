"""A paper's readings on the page: the list, the specification curve, and the check."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from simloss.files import safe_name
from simloss.report import agreement
from simloss.report.figures import style
from simloss.report.names import dataset_title, listed, metric_in_text
from simloss.report.numbers import gain_entry, gain_scale, gain_unit
from simloss.report.paper import Assessment
from simloss.report.readings import Search
from simloss.report.results import grouped
from simloss.report.sections import Item, Section
from simloss.report.table import MISSING, Row, Table

_INFERENCE = (
    "The closest reading is our inference about what the authors ran, made by looking at their "
    "numbers. It changes no default, and nothing under fair."
)


def readings_sections(found: Assessment) -> Iterator[Section]:
    paper, search = found.paper, found.search
    name, title = safe_name(f"{paper.key}_readings"), f"{paper.name} under other readings"
    items: list[Item] = []
    if search and search.closest:
        items = [_trials_table(search, name, title), _curve(search, name, title)]
        items.append(_check_table(found, search, name, title))
    if search:
        yield Section(name, title, items, f"simloss reproduce {paper.key} --readings")


def _trials_table(search: Search, name: str, title: str) -> Table:
    readings, table = search.readings, search.trials[0].table
    metric = table.results.measure(table.metrics[0])
    labels = [column.column for column in table.columns]
    rows = []
    for trial in search.trials:
        row: Row = {"Taken": "closest" if trial.reading == search.closest else ""}
        row |= {point.name.capitalize(): option for point, option in trial.reading.choices}
        row |= {("Distance", label or "All"): trial.distance(label) for label in [None, *labels]}
        row["Cells", "Reproduced"] = agreement.share(list(trial.cells.values()))
        for column in (column for column in table.columns if column.baseline in labels):
            gain = trial.gain(column.column)
            entry = gain_entry(gain.mean, gain.interval, metric) if gain else MISSING
            row[f"Gain over {column.baseline}", column.column] = entry
        rows.append(row)
    splits = f", on the first {readings.splits} splits" if readings.splits else ""
    notes = [
        f"Searched: {metric_in_text(metric)} on {listed(map(dataset_title, readings.datasets), 12)}"
        f"{splits}. The distance is the mean absolute difference from the published number"
        f"{', as a share of it' if metric.relative else ''}. Of the readings within "
        f"{readings.tie:g} of the least, the one with the fewest departures from our defaults is "
        f"taken ({search.closest}). Gains have 95% intervals{gain_unit(metric)}. {_INFERENCE}",
        *(f"{point.name.capitalize()}. {point.passage}" for point in readings.points),
    ]
    if lacking := listed(f"({trial.reading})" for trial in search.incomplete):
        notes.append(f"Left out for a run that is missing or diverged: {lacking}.")
    caption = f"{table.caption} Each reading changes this as its options say."
    title = f"{title}: the search"
    return Table.of(name, title, rows, notes=notes, side_by_side=True, caption=caption)


def _check_table(found: Assessment, search: Search, name: str, title: str) -> Table:
    default = next(trial for trial in search.trials if not trial.reading.departures)
    searched, rows = {default.table.at[place].wanted for place in default.cells}, []
    for key in search.readings.check:
        table, layout = found.tables[key], found.paper.tables[key]
        printed = agreement.comparable(table)
        read = agreement.comparable(layout.beside_published(found.under_closest.get(key, table)))
        cells = [cell for place, cell in table.at.items() if place in printed and place in read]
        columns = [column.column for column in table.columns]
        cells.sort(key=lambda cell: (cell.wanted not in searched, columns.index(cell.column)))
        for (seen, _), some in grouped(cells, lambda c: (c.wanted in searched, c.column)).items():
            row: Row = {"Table": key, "Cells": "searched" if seen else "held out"}
            row["Method"] = some[0].method
            for group, side in (("As printed", printed), ("Under the reading", read)):
                lines = [side[cell.row, cell.column] for cell in some]
                row[group, "Reproduced"] = agreement.share(lines)
                row[group, "Distance"] = np.mean([line.gap for line in lines])
            matches = f"{sum(line.baseline_matches for line in lines)} of {len(lines)}"
            rows.append(row | {"Baseline matches": matches if some[0].baseline else ""})
    notes = [
        f"The closest reading ({search.closest}) beside our defaults, in each table's first "
        "metric. Held-out cells took no part in choosing it. The last column holds our baseline "
        "against the method's published numbers: where it does as well, a match does not tell "
        "which loss was run.",
        f"{agreement.RULE} {_INFERENCE}",
    ]
    if splits := search.readings.splits:
        notes.append(f"A run made for the reading alone has {splits} splits.")
    name, title = f"{name}_check", f"{title}: the closest one, checked"
    caption = default.table.caption
    return Table.of(name, title, rows, notes=notes, side_by_side=True, caption=caption)


def _curve(search: Search, name: str, title: str) -> style.Picture:
    trials, table = search.trials, search.trials[0].table
    metric, x = table.results.measure(table.metrics[0]), np.arange(len(trials))
    options = [(point, option) for point in search.readings.points for option in point.options]
    lines = [
        (str(trial.reading), c.method, trial.distance(c.column), *spread)
        for trial in trials
        for c in table.columns
        for gain in [trial.gain(c.column)]
        for spread in [(gain.mean, *gain.interval) if gain else [np.nan] * 3]
    ]
    numbers = pd.DataFrame(lines, columns=["reading", "method", "distance", "gain", "low", "high"])

    def draw() -> Figure:
        heights = [1.7, 1.7, 0.17 * len(options)]
        figure = style.blank(sum(heights) + 0.4, f"{title} ({table.protocol})")
        top, middle, bottom = figure.subplots(3, 1, sharex=True, height_ratios=heights)
        colours, handles = style.colours(table.colours), {}
        for index, (method, colour) in enumerate(colours.items()):
            own = numbers[numbers["method"] == method]
            (handles[method],) = top.plot(x, own["distance"], "o", c=colour, ms=3)
            shifted = x + 0.6 * ((index + 0.5) / len(colours) - 0.5)
            gain, low, high = gain_scale(metric) * own[["gain", "low", "high"]].to_numpy().T
            middle.errorbar(shifted, gain, [gain - low, high - gain], fmt="o", c=colour, ms=3, lw=1)
        middle.axhline(0, color=style.GREY, lw=0.8)
        taken = [[option in trial.reading.choices for trial in trials] for option in options]
        bottom.scatter(*np.argwhere(taken).T[::-1], s=10, c=style.INK)
        names = [f"{point.name}: {option}" for point, option in options]
        bottom.set_yticks(range(len(options)), names, size="small")
        place = [trial.reading == search.closest for trial in trials].index(True)
        for axes in (top, middle, bottom):
            handles["Closest"] = axes.axvspan(place - 0.5, place + 0.5, color="#FFE9A8", zorder=0)
        bottom.set(xticks=[], ylim=(len(options) - 0.4, -0.6))
        top.set(ylabel="Distance from\nthe paper", ylim=(0, None))
        middle.set_ylabel(f"Gain in {metric_in_text(metric)}\n{style.gain_axis(metric)}")
        style.legend(figure, handles)
        return figure

    caption = (
        "Each column is a reading, from the closest to the paper to the farthest, with its options "
        f"below. Gains over the baseline have 95% intervals. {_INFERENCE}"
    )
    return style.Picture(f"{name}_curve", "Specification curve", caption, draw, numbers.copy)
