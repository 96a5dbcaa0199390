"""A paper's readings on the page: the list, the specification curve, and the check."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from simloss.files import safe_name
from simloss.metrics import measure
from simloss.old_report import agreement, effects
from simloss.old_report.claims import gain_over_baseline
from simloss.old_report.descriptions import Heading
from simloss.old_report.exhibits import Exhibit
from simloss.old_report.figures import style
from simloss.old_report.names import dataset_title, listed, metric_in_text
from simloss.old_report.paper import Assessment
from simloss.old_report.specification import Search, Trial
from simloss.old_report.table import MISSING, Column, Entry, Table, number
from simloss.stats.estimates import Estimate
from simloss.text import counted

_INFERENCE = (
    "The closest reading is our inference about what the authors ran, made by looking at their "
    "numbers. It changes no default, and nothing under fair."
)


def readings_exhibit(found: Assessment) -> Iterator[Exhibit]:
    paper, search = found.paper, found.search
    if search is None:
        return
    name, title = safe_name(f"{paper.key}_readings"), f"{paper.name} under other readings"
    items: list[Table | style.Picture] = []
    if search.closest is not None:
        items += [_trials_table(search, name, title), _curve(search, name, title)]
        items.append(_check_table(found, search, name, title))
    done, count = len(search.trials), len(search.readings.all())
    command = f"simloss reproduce {paper.key} --readings"
    progress = f"{done} of {count} readings" if done < count else ""
    yield Exhibit(name, title, paper.part, paper.protocol, "original", command, items, progress)


def _gain(trial: Trial, column: Heading) -> Estimate | None:
    grid = trial.grid
    return gain_over_baseline(grid, column, grid.description.metrics[0], grid.rows)


def _rivals(trial: Trial) -> list[Heading]:
    return [c for c in trial.grid.columns if trial.grid.baseline and not c.baseline]


def _scope(search: Search) -> str:
    readings, table = search.readings, search.trials[0].grid.description
    splits = f", on the first {readings.splits} splits" if readings.splits else ""
    datasets = listed(map(dataset_title, readings.datasets), 12)
    return f"Searched: {metric_in_text(table.metrics[0])} on {datasets}{splits}."


def _trials_table(search: Search, name: str, title: str) -> Table:
    readings, first = search.readings, search.trials[0]
    metric, rows = first.grid.description.metrics[0], []
    for trial in search.trials:
        closest = trial.reading == search.closest
        gains = (_gain(trial, column) for column in _rivals(first))
        rows.append(
            [
                Entry("closest" * closest, tone="good" * closest),
                *(Entry(option) for _, option in trial.reading.choices),
                *(number(trial.distance(column)) for column in [None, *first.grid.columns]),
                Entry(agreement.share(list(trial.cells.values()))),
                *(effects.gain_entry(g.mean, g.interval, metric) if g else MISSING for g in gains),
            ]
        )
    columns = [
        Column("Taken", left=True),
        *(Column(point.name.capitalize(), left=True) for point in readings.points),
        Column("All", "Distance"),
        *(Column(column.label, "Distance") for column in first.grid.columns),
        Column("Reproduced", "Cells"),
        *(
            Column(c.label, f"Gain over {getattr(first.grid.baseline, 'label', '')}")
            for c in _rivals(first)
        ),
    ]
    share = ", as a share of it" * measure(metric).relative
    notes = [
        f"{_scope(search)} The distance is the mean absolute difference from the published "
        f"number{share}. Of the readings within {readings.tie:g} of the least, the one with the "
        f"fewest departures from our defaults is taken ({search.closest}).",
        _INFERENCE,
        *(f"{point.name.capitalize()}. {point.passage}" for point in readings.points),
    ]
    if search.incomplete:
        lacking = "; ".join(str(trial.reading) for trial in search.incomplete[:6])
        lacking += "; and more" * (len(search.incomplete) > 6)
        count = counted(len(search.incomplete), "reading")
        notes.append(f"Left out for a run that is missing or diverged, {count}: {lacking}.")
    title = f"{title}: the search"
    protocol = f"Protocol {first.grid.description.protocol}, changed as each reading says."
    return Table(name, title, columns, rows, notes=notes, side_by_side=True, protocol=protocol)


def _check_table(found: Assessment, search: Search, name: str, title: str) -> Table:
    readings, rows = search.readings, []
    table = found.paper.tables[readings.table]
    seen = {table.cell(row, column) for row, column in search.trials[0].cells}
    for key in readings.check:
        grid = found.grids[key]
        other, metric = grid.alternative or grid, grid.description.metrics[0]
        for searched in (True, False):
            for column in grid.contenders:
                cells = [
                    (printed, read)
                    for row in grid.rows
                    if (grid.description.cell(row, column) in seen) == searched
                    and (printed := agreement.direct(grid, row, column, metric))
                    and (read := agreement.direct(other, row, column, metric))
                    and printed.comparable
                    and read.comparable
                ]
                if not cells:
                    continue
                row = [
                    Entry(key),
                    Entry("searched" if searched else "held out"),
                    Entry(column.label),
                ]
                for side in zip(*cells, strict=True):
                    row += [Entry(agreement.share(side)), number(np.mean([c.gap for c in side]))]
                matched = sum(read.baseline_matches for _, read in cells)
                rows.append([*row, Entry("" if column.baseline else f"{matched} of {len(cells)}")])
    columns = [
        *(Column(label, left=True) for label in ("Table", "Cells", "Method")),
        *(
            Column(label, group)
            for group in ("As printed", "Under the reading")
            for label in ("Reproduced", "Distance")
        ),
        Column("Baseline matches"),
    ]
    notes = [
        f"The closest reading ({search.closest}) beside our defaults. Held-out cells took no part "
        "in choosing it. Each count takes one reading for all its cells, in the table's first "
        "metric. The last column holds our baseline against the method's published numbers: where "
        "it does as well, a match does not tell which loss was run.",
        f"{agreement.RULE} {_INFERENCE}",
    ]
    if readings.splits:
        notes.append(f"A run made for the reading alone has {readings.splits} splits.")
    title = f"{title}: the closest one, checked"
    protocol = f"Protocol {table.protocol}, as printed and changed as the reading says."
    return Table(
        f"{name}_check", title, columns, rows, notes=notes, side_by_side=True, protocol=protocol
    )


def _curve(search: Search, name: str, title: str) -> style.Picture:
    trials, grid = search.trials, search.trials[0].grid
    metric, x = grid.description.metrics[0], np.arange(len(trials))
    options = [(point, option) for point in search.readings.points for option in point.options]

    def numbers() -> pd.DataFrame:
        lines = [
            (str(trial.reading), column.label, trial.distance(column), *spread)
            for trial in trials
            for column in grid.columns
            for found in [_gain(trial, column) if column in _rivals(trial) else None]
            for spread in [(found.mean, *found.interval) if found else [np.nan] * 3]
        ]
        return pd.DataFrame(lines, columns=["reading", "method", "distance", "gain", "low", "high"])

    def draw() -> Figure:
        heights = [1.7, 1.7, 0.17 * len(options)]
        figure = style.blank(max(7.0, 2.6 + 0.13 * len(trials)), sum(heights) + 1.2)
        top, middle, bottom = figure.subplots(3, 1, sharex=True, height_ratios=heights)
        colours, rivals = style.colours(grid.columns), _rivals(trials[0])
        handles: dict[str, Artist] = {}
        for column in grid.columns:
            distances = [trial.distance(column) for trial in trials]
            (handles[column.label],) = top.plot(x, distances, "o", c=colours[column.label], ms=3)
        for index, column in enumerate(rivals):
            shifted, colour = x + 0.6 * ((index + 0.5) / len(rivals) - 0.5), colours[column.label]
            for place, trial in zip(shifted, trials, strict=True):
                if found := _gain(trial, column):
                    middle.plot([place] * 2, found.interval, c=colour, lw=1)
                    middle.plot(place, found.mean, "o", c=colour, ms=3)
        middle.axhline(0, color=style.GREY, lw=0.8)
        for y, choice in enumerate(options):
            taken = np.array([choice in trial.reading.choices for trial in trials])
            bottom.scatter(x, np.full(len(x), y), s=10, c=np.where(taken, style.INK, "#E4E4E4"))
        names = [f"{point.name}: {option}" for point, option in options]
        bottom.set_yticks(range(len(options)), names, size="small")
        order: list[object] = [trial.reading for trial in trials]
        shades = {
            "Closest": ("#FFE9A8", search.closest),
            "As printed": ("#DCE6F2", search.readings.all()[0]),
        }
        for index, (label, (shade, reading)) in enumerate(shades.items()):
            shared = search.closest == search.readings.all()[0]
            start = order.index(reading) - 0.5 + 0.5 * index * shared
            for axes in (top, middle, bottom):
                band = axes.axvspan(start, start + 1 - 0.5 * shared, color=shade, lw=0, zorder=0)
            handles[label] = band
        bottom.set_xticks([])
        bottom.set(ylim=(len(options) - 0.4, -0.6), xlim=(-0.7, len(trials) - 0.3))
        top.set(ylabel="Distance from\nthe paper", ylim=(0, None))
        middle.set_ylabel(f"Gain in {metric_in_text(metric)}\nover the baseline")
        style.legend(figure, handles, f"{title} ({grid.description.protocol})")
        return figure

    caption = (
        "Each column is a reading, from the closest to the paper to the farthest, with its options "
        f"below. Gains have 95% intervals. {_scope(search)} {_INFERENCE}"
    )
    return style.Picture(f"{name}_curve", "Specification curve", caption, draw, numbers)
