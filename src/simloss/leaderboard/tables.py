"""A board's tables and figures."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence

import pandas as pd
from matplotlib.figure import Figure

from simloss.files import safe_name
from simloss.leaderboard.board import Board
from simloss.leaderboard.standings import SHOWN, Gains, Standing, in_order
from simloss.report.caveats import marks_in_title
from simloss.report.figures import style
from simloss.report.figures.critical_difference import cd_picture
from simloss.report.methods import protocol_sentence
from simloss.report.names import metric_in_text, series
from simloss.report.numbers import gain_entry, gain_scale, score_entry, spell_margin
from simloss.report.sections import Item
from simloss.report.table import MISSING, Entry, Row, Table, number
from simloss.report.verdicts import TONES, Verdict

_MARKS = {"better": "▲", "worse": "▼", "equivalent": "=", "inconclusive": ""}
_GAIN, _VERDICT = ("Predictions", "Gain over CE"), ("Predictions", "Verdict")
_KEY = "▲ better, ▼ worse, = equivalent"
_STRONGEST = 5.0  # points of gain at which the map's colour stops deepening


def caption(table: Sequence[Standing]) -> str:
    """The protocol of the first standing, and all that weakens any of them."""
    protocol = f"Under {table[0].title}: {protocol_sentence(table[0].finished)}"
    return " ".join([protocol, *dict.fromkeys(text for each in table for text in each.caveats)])


def ranked_by(table: Iterable[Standing]) -> str:
    """As in "accuracy, and balanced accuracy under Long tail 20"."""
    metrics = {each.title: metric_in_text(each.metric) for each in table}
    usual = next(iter(metrics.values()))
    return ", and ".join([usual, *(f"{m} under {x}" for x, m in metrics.items() if m != usual)])


def places_table(
    board: Board, name: str, table: Sequence[Standing], marked: Collection[str] = ()
) -> Table:
    """Each loss's group of places, its scores and its cost."""
    runs = pd.DataFrame([run for each in table for run in each.finished], columns=["label", "cost"])
    costs = runs.astype({"cost": float}).groupby("label")["cost"].median()
    beside = {each: next(m for m in board.beside if m != each.metric.name) for each in table}

    def place(each: Standing, label: str) -> Entry:
        rank, (first, last) = each.average_ranks[label], each.groups[label]
        fields = {"place": each.places[label], "first": first, "last": last, "average rank": rank}
        detail = f"({rank:.1f})" if each.ranking else ""
        return Entry(f"{first}–{last}" if first < last else str(first), detail, fields=fields)

    def score(each: Standing, label: str) -> Entry:
        metrics = each.metric.name, beside[each]
        mean, other = (each.scores[metric][label].mean(skipna=False) for metric in metrics)
        if math.isnan(mean):
            return Entry("failed", tone="bad")
        detail = "" if math.isnan(other) else f"({100 * other:.1f})"
        return Entry(f"{100 * mean:.1f}", detail, fields={"mean": mean, "beside": other})

    rows = []
    for label in in_order(table):
        row: Row = {"Loss": Entry(label, marks="+" * (label in marked))}
        for group, entry in (("Places", place), ("Score", score)):
            row |= {
                (group, x.title): entry(x, label) if label in x.places else MISSING for x in table
            }
        rows.append(row | {"Cost": number(costs.get(label), ".1f")})
    others = series((metric_in_text(x.results.measure(beside[x])) for x in table), "or")
    notes = [
        f"Places go by {ranked_by(table)}. A range spans the losses that the tests cannot tell "
        "from this one: Nemenyi's on the average ranks (in brackets), or else paired tests.",
        f"Scores are means × 100, with {others} in brackets. Cost is the median run's time over "
        "CE's on the same machine.",
        *(["+ The loss that is being placed."] if marked else []),
    ]
    title, is_narrow = f"{board.title}: places", len(table) < 3
    return Table.of(name, title, rows, notes=notes, caption=caption(table), side_by_side=is_narrow)


def gains_items(board: Board, gains: Gains) -> Iterator[Item]:
    """The gains over CE, as a map and as a table."""
    labels = [x for x in in_order(gains) if any(x in found for found in gains.values())]
    marks = {each.title: [_mark(found.get(x)) for x in labels] for each, found in gains.items()}
    lines = [
        (label, each.name, each.metric.name, verdict.gain, *verdict.interval, verdict.outcome)
        for each, found in gains.items()
        for label, verdict in found.items()
    ]
    columns = ["loss", "condition", "metric", "gain", "low", "high", "verdict"]
    numbers, title = pd.DataFrame(lines, columns=columns), f"{board.title}: gains over CE"

    def draw() -> Figure:
        marked = title + marks_in_title(run for each in gains for run in each.finished)
        figure = style.blank(0.7 + 0.2 * len(labels), f"{marked}, in points. {_KEY}")
        axes = figure.add_subplot(frame_on=False)
        by_loss = numbers.pivot(index="loss", columns="condition", values="gain")
        points = 100 * by_loss.reindex(index=labels, columns=[each.name for each in gains])
        axes.imshow(points, "RdBu", vmin=-_STRONGEST, vmax=_STRONGEST, aspect="auto", alpha=0.6)
        for x, column in enumerate(marks.values()):
            for y, entry in enumerate(column):
                axes.text(x, y, entry.text.replace(" ", ""), ha="center", va="center", size="small")
        names, turn = [style.wrapped(x, 0.12) for x in marks], 90 if style.width() < 5 else 0
        axes.set_xticks(range(len(marks)), names, rotation=turn)
        axes.set_yticks(range(len(labels)), [style.wrapped(x, 0.45) for x in labels])
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        return figure

    note = (
        f"Points of {ranked_by(gains)}. ▲ is better than CE, ▼ worse, = within "
        f"{series(spell_margin(each.metric) for each in gains)}, and the rest is inconclusive. "
        f"{_correction(gains)}"
    )
    if labels:
        text = caption(list(gains))
        rows = pd.DataFrame({"Loss": labels, **marks}).to_dict("records")
        yield style.Picture(f"{board.name}_map", title, f"{note} {text}", draw, numbers.copy)
        yield Table.of(f"{board.name}_gains", title, rows, notes=[note], caption=text)


def _mark(verdict: Verdict | None) -> Entry:
    if verdict is None:
        return MISSING
    text = verdict.outcome
    if verdict.metric and text in _MARKS:
        text = f"{gain_scale(verdict.metric) * verdict.gain:+z.1f} {_MARKS[text]}".strip()
    return Entry(text, fields={"gain": verdict.gain, "verdict": verdict.outcome})


def _correction(gains: Gains) -> str:
    count = sum(map(len, gains.values()))
    if all(each.is_corrected for each in gains):
        return f"The intervals hold together at 95% over all {count} comparisons (Bonferroni)."
    return f"Each interval holds at 95% alone, with no correction for the {count} comparisons."


def condition_items(
    stem: str, standing: Standing, gains: Gains, marked: Collection[str] = ()
) -> Iterator[Item]:
    """One condition's CD diagram, and its table of accuracy and calibration."""
    name, title = safe_name(standing.name), f"{standing.metric.label} under {standing.title}"
    if ranking := standing.ranking:
        coloured = (run for run in standing.records if run["label"] in (standing.baseline, *marked))
        losses = {run["label"]: run["loss"] for run in coloured}
        marked_title = title + marks_in_title(standing.finished)
        yield cd_picture(f"{stem}_cd_{name}", f"CD diagram: {title}", ranking, marked_title, losses)

    judged = dict.fromkeys([_GAIN, _VERDICT] if gains else [])
    rows: dict[str, Row] = {label: {"Loss": label, **judged} for label in standing.places}
    for label, verdict in gains.get(standing, {}).items():
        if verdict.metric:
            rows[label][_GAIN] = gain_entry(verdict.gain, verdict.interval, verdict.metric)
        rows[label][_VERDICT] = Entry(verdict.outcome, tone=TONES.get(verdict.outcome, ""))
    for metric in map(standing.results.measure, SHOWN):
        means, ranks = standing.scores[metric.name].mean(skipna=False), standing.ranks(metric)
        for label in means.dropna().index:
            mean, rank = means[label], ranks[label]
            fields = {"mean": mean, "average rank": rank}
            entry = Entry(f"{mean:.{metric.digits}f}", f"({rank:.1f})", fields=fields)
            sample = standing.results.sample(standing.runs[label].iloc[0], metric.name)
            if len(standing.runs) == 1 and sample is not None:
                entry = score_entry(sample, metric, percent=True)
            rows[label][SHOWN[metric.name], metric.label] = entry
    notes = [
        f"Means on {standing.data}, with average ranks or deviations. The order, and gains in "
        f"points, go by {ranked_by([standing])}. {_correction(gains) if gains else ''}".strip(),
        "Scaled: after a temperature was fitted on the validation part, whose labels and classes "
        "are under the condition too.",
    ]
    if ratios := sorted(filter(None, (run["reached_imbalance"] for run in standing.finished))):
        span = " to ".join(dict.fromkeys(f"{ratio:.0f}" for ratio in (ratios[0], ratios[-1])))
        notes.append(f"The largest class has {span} times the training rows of the smallest.")
    title, text = f"Scores under {standing.title}", caption([standing])
    yield Table.of(f"{stem}_{name}", title, list(rows.values()), notes=notes, caption=text)
