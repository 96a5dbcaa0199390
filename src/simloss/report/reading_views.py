"""A paper's readings on the page: the list, the specification curve, and the check."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from simloss.files import safe_name
from simloss.report import agreement
from simloss.report.figures import style
from simloss.report.names import dataset_title, listed, metric_in_text
from simloss.report.numbers import gain_entry, gain_scale, gain_unit
from simloss.report.paper import Assessment
from simloss.report.readings import Search, Trial
from simloss.report.sections import Item, Section
from simloss.report.table import MISSING, Column, Entry, Table, number
from simloss.report.verdicts import over_datasets
from simloss.stats.estimates import Estimate

_INFERENCE = (
    "The closest reading is our inference about what the authors ran, made by looking at their "
    "numbers. It changes no default, and nothing under fair."
)


def readings_sections(found: Assessment) -> Iterator[Section]:
    paper, search = found.paper, found.search
    if search is None:
        return
    name, title = safe_name(f"{paper.key}_readings"), f"{paper.name} under other readings"
    items: list[Item] = []
    if search.closest is not None:
        items = [_trials_table(search, name, title), _curve(search, name, title)]
        items.append(_check_table(found, search, name, title))
    done, count = len(search.trials), len(search.readings.all())
    progress = f"{done} of {count} readings" if done < count else ""
    yield Section(name, title, items, f"simloss reproduce {paper.key} --readings", "", progress)


def _gain(trial: Trial, column: str) -> Estimate | None:
    """The mean over the searched rows, or the single one's own."""
    table, metric = trial.table, trial.table.metrics[0]
    cells = (cell for cell in table.filled if cell.column == column and cell.counts)
    gains = [gain for cell in cells if (gain := table.gain(cell, metric))]
    if len(gains) > 1:
        return over_datasets((gain.mean for gain in gains), table.results.measure(metric))
    return next(iter(gains), None)


def _scope(search: Search) -> str:
    readings, table = search.readings, search.trials[0].table
    splits = f", on the first {readings.splits} splits" if readings.splits else ""
    metric = metric_in_text(table.results.measure(table.metrics[0]))
    return f"Searched: {metric} on {listed(map(dataset_title, readings.datasets), 12)}{splits}."


def _trials_table(search: Search, name: str, title: str) -> Table:
    readings, table = search.readings, search.trials[0].table
    metric = table.results.measure(table.metrics[0])
    labels = [column.column for column in table.columns]
    rivals = [column for column in table.columns if column.baseline in labels]
    rows = [
        [
            Entry("closest", tone="good") if trial.reading == search.closest else Entry(""),
            *(Entry(option) for _, option in trial.reading.choices),
            *(number(trial.distance(label)) for label in [None, *labels]),
            Entry(agreement.share(list(trial.cells.values()))),
            *(
                gain_entry(g.mean, g.interval, metric) if (g := _gain(trial, c.column)) else MISSING
                for c in rivals
            ),
        ]
        for trial in search.trials
    ]
    columns = [
        Column("Taken", left=True),
        *(Column(point.name.capitalize(), left=True) for point in readings.points),
        *(Column(label, "Distance") for label in ["All", *labels]),
        Column("Reproduced", "Cells"),
        *(Column(column.column, f"Gain over {column.baseline}") for column in rivals),
    ]
    share = ", as a share of it" if metric.relative else ""
    notes = [
        f"{_scope(search)} The distance is the mean absolute difference from the published "
        f"number{share}. Of the readings within {readings.tie:g} of the least, the one with the "
        f"fewest departures from our defaults is taken ({search.closest}). Gains have 95% "
        f"intervals{gain_unit(metric)}.",
        _INFERENCE,
        *(f"{point.name.capitalize()}. {point.passage}" for point in readings.points),
    ]
    if search.incomplete:
        lacking = listed(f"({trial.reading})" for trial in search.incomplete)
        notes.append(f"Left out for a run that is missing or diverged: {lacking}.")
    caption = f"{table.caption} Each reading changes this as its options say."
    title = f"{title}: the search"
    return Table(name, title, columns, rows, notes=notes, side_by_side=True, caption=caption)


def _check_table(found: Assessment, search: Search, name: str, title: str) -> Table:
    readings, rows = search.readings, []
    default = next(trial for trial in search.trials if not trial.reading.departures)
    seen = {default.table.at[place].wanted for place in default.cells}
    for key in readings.check:
        layout, table = found.paper.tables[key], found.tables[key]
        printed, read = (
            {
                (line.row, line.column): line
                for line in agreement.lines_of(layout.beside_published(each))
                if line.comparable and line.metric == table.metrics[0]
            }
            for each in (table, found.under_closest.get(key, table))
        )
        for part, searched in (("searched", True), ("held out", False)):
            for column in table.contenders:
                places = [
                    place
                    for place in printed.keys() & read.keys()
                    if place[1] == column.column and (table.at[place].wanted in seen) == searched
                ]
                if not places:
                    continue
                row = [Entry(key), Entry(part), Entry(column.method)]
                for side in (printed, read):
                    lines = [side[place] for place in sorted(places)]
                    row += [Entry(agreement.share(lines)), number(np.mean([x.gap for x in lines]))]
                matched = (
                    f"{sum(read[place].baseline_matches for place in places)} of {len(places)}"
                )
                rows.append([*row, Entry("" if column.is_baseline else matched)])
    groups = ("As printed", "Under the reading")
    columns = [
        *(Column(label, left=True) for label in ("Table", "Cells", "Method")),
        *(Column(label, group) for group in groups for label in ("Reproduced", "Distance")),
        Column("Baseline matches"),
    ]
    notes = [
        f"The closest reading ({search.closest}) beside our defaults, in each table's first "
        "metric. Held-out cells took no part in choosing it. The last column holds our baseline "
        "against the method's published numbers: where it does as well, a match does not tell "
        "which loss was run.",
        f"{agreement.RULE} {_INFERENCE}",
    ]
    if readings.splits:
        notes.append(f"A run made for the reading alone has {readings.splits} splits.")
    title, caption = f"{title}: the closest one, checked", default.table.caption
    return Table(
        f"{name}_check", title, columns, rows, notes=notes, side_by_side=True, caption=caption
    )


def _curve(search: Search, name: str, title: str) -> style.Picture:
    trials, table = search.trials, search.trials[0].table
    metric, x = table.results.measure(table.metrics[0]), np.arange(len(trials))
    options = [(point, option) for point in search.readings.points for option in point.options]
    lines = [
        (str(trial.reading), c.method, trial.distance(c.column), *spread)
        for trial in trials
        for c in table.columns
        for gain in [_gain(trial, c.column)]
        for spread in [(gain.mean, *gain.interval) if gain else [np.nan] * 3]
    ]
    numbers = pd.DataFrame(lines, columns=["reading", "method", "distance", "gain", "low", "high"])

    def draw() -> Figure:
        heights = [1.7, 1.7, 0.17 * len(options)]
        figure = style.blank(sum(heights) + 0.4, f"{title} ({table.protocol})")
        top, middle, bottom = figure.subplots(3, 1, sharex=True, height_ratios=heights)
        colours = style.colours(table.colours)
        handles: dict[str, Artist] = {}
        for index, (method, colour) in enumerate(colours.items()):
            own = numbers[numbers["method"] == method]
            (handles[method],) = top.plot(x, own["distance"], "o", c=colour, ms=3)
            shifted = x + 0.6 * ((index + 0.5) / len(colours) - 0.5)
            gain, low, high = gain_scale(metric) * own[["gain", "low", "high"]].to_numpy().T
            middle.vlines(shifted, low, high, colour, lw=1)
            middle.plot(shifted, gain, "o", c=colour, ms=3)
        middle.axhline(0, color=style.GREY, lw=0.8)
        for y, choice in enumerate(options):
            taken = np.array([choice in trial.reading.choices for trial in trials])
            bottom.scatter(x, np.full(len(x), y), s=10, c=np.where(taken, style.INK, "#E4E4E4"))
        names = [f"{point.name}: {option}" for point, option in options]
        bottom.set_yticks(range(len(options)), names, size="small")
        order: list[object] = [trial.reading for trial in trials]
        shades = {
            "As printed": ("#DCE6F2", search.readings.all()[0], 0.5),
            "Closest": ("#FFE9A8", search.closest, 0.35),
        }
        for label, (shade, reading, half) in shades.items():
            place = order.index(reading)
            for axes in (top, middle, bottom):
                handles[label] = axes.axvspan(
                    place - half, place + half, color=shade, lw=0, zorder=0
                )
        bottom.set(xticks=[], ylim=(len(options) - 0.4, -0.6), xlim=(-0.7, len(trials) - 0.3))
        top.set(ylabel="Distance from\nthe paper", ylim=(0, None))
        middle.set_ylabel(f"Gain in {metric_in_text(metric)}\n{style.gain_axis(metric)}")
        style.legend(figure, handles)
        return figure

    caption = (
        "Each column is a reading, from the closest to the paper to the farthest, with its options "
        f"below. Gains over the baseline have 95% intervals. {_scope(search)} {_INFERENCE}"
    )
    return style.Picture(f"{name}_curve", "Specification curve", caption, draw, numbers.copy)
