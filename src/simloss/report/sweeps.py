"""A user's own runs as sweeps: their pivots and their verdicts."""

import re
import shlex
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from simloss.files import safe_name
from simloss.report import methods
from simloss.report.caveats import caveats
from simloss.report.names import (
    STANDARD_LOSSES,
    built_in,
    condition_name,
    dataset_title,
    listed,
    method_name,
    series,
)
from simloss.report.pivot import Pivot, cells_frame
from simloss.report.results import Record, Results, changed, is_condition, spell_settings
from simloss.report.table import Table
from simloss.report.verdicts import FEWEST_DATASETS, Verdict, compare, shared_splits, verdicts_table
from simloss.stats.estimates import ALPHA

# The settings that say which data a run is on, and not how that is read or split
_SOURCE = ("dataset", "dataset.path", "dataset.sheet", "dataset.id", "dataset.target")
_USER_DATA = {
    "dataset.target": "table",
    "dataset.id": "uci",
    "dataset.path": "image_folder",
    "dataset.name": "tu",
}
_DEFAULTS_DIFFER = ("model.", "loss.", "trainer.epochs", "trainer.batch_size")  # between data sets


@dataclass(frozen=True, eq=False)
class Sweep:
    """The runs of one protocol, budget and task."""

    whole: Pivot  # with a row for each data set and condition
    conditions: list[Pivot]

    @property
    def has_conditions(self) -> bool:
        return any(changed(run, "condition") for run in self.whole.runs)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """On each method against the standard loss and its best rival, corrected together."""
        contests = [(pivot, *each) for pivot in self.conditions for each in _contests(pivot)]
        total = sum(len(judged) for *_, judged in contests)
        found = []
        for pivot, runs, baseline, judged in contests:
            where = [f"on {runs.index[0]}"] if len(runs) == 1 else []
            where += [f"under {pivot.rows[0].condition}"] if self.has_conditions else []
            found += compare(
                pivot.results,
                runs,
                baseline,
                pivot.metrics[0],
                methods=judged,
                alpha=ALPHA * len(judged) / total,
                where=" ".join(where),
            )
        return found

    @property
    def sentences(self) -> list[str]:
        """One for each method against the standard loss, and those of the user's own first."""
        found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for verdict in self.verdicts:
            if not verdict.is_best_rival:
                found[verdict.method][verdict.relation].append(verdict.evidence)
        known = {c.column for c in self.whole.columns if built_in("loss", c.loss)}
        sentences = []
        for method in sorted(found, key=lambda method: method in known):
            clauses = (f"{how} {series(where, most=99)}" for how, where in found[method].items())
            sentences.append(f"{method} {'; it '.join(map(str.strip, clauses))}.")
        return sentences

    @cached_property
    def caveats(self) -> list[str]:
        notes = (note for pivot in self.conditions for note in pivot.notes)
        return [*caveats(self.whole.runs), *dict.fromkeys(notes)]

    def verdicts_table(self, name: str = "") -> Table:
        caption = " ".join([methods.protocol_sentence(self.whole.runs), *self.caveats])
        title = f"Verdicts {self.whole.setting}"
        return verdicts_table(f"{name or self.whole.name}_verdicts", title, self.verdicts, caption)


def sweeps_of(results: Results) -> list[Sweep]:
    """The fairest first. Each variant of a loss is a method of its own."""
    groups = defaultdict(list)
    for run in results.records.values():
        if (run["splits"] or run["failure"]) and run["task"] and not run["study"]:
            budget, protocol = run["budget"], run["protocol"]
            order = budget == "smoke", budget != "full", protocol != "fair"
            groups[*order, protocol, budget, run["task"]].append(run)
    finished = (runs for _, runs in sorted(groups.items()) if any(run["splits"] for run in runs))
    return [_sweep(results, runs) for runs in finished]


def _sweep(results: Results, runs: list[Record]) -> Sweep:
    settings, shared = _method_settings(runs)
    labels, rows = _method_labels(runs, settings), _row_titles(runs)
    by_condition = defaultdict(list)
    for run in runs:
        by_condition[changed(run, "condition")].append(run)
    ordered = sorted(by_condition.values(), key=lambda some: bool(changed(some[0], "condition")))
    names = [condition_name(some[0]) for some in ordered]
    names = [
        name if names.count(name) == 1 else changed(some[0], "condition") or name
        for name, some in zip(names, ordered, strict=True)
    ]
    notes = [f"All runs have {spell_settings(shared)}."] if shared else []
    pivots = [
        _pivot(results, some, name, rows, labels, settings, notes)
        for name, some in zip(names, ordered, strict=True)
    ]
    if len(pivots) == 1:
        return Sweep(pivots[0], pivots)
    return Sweep(_joined(pivots, runs, list(dict.fromkeys(labels.values())), notes), pivots)


def _pivot(
    results: Results,
    runs: list[Record],
    condition: str,
    rows: dict[str, str],
    labels: dict[str, str],
    settings: dict[str, Record],
    notes: list[str],
) -> Pivot:
    placed = {(rows[run["run"]], labels[run["run"]]): run for run in runs}
    keys = {run["run"] for run in runs}
    columns = {label: results[key] for key, label in labels.items() if key in keys}
    first = next(iter(columns))
    matched = {label: _like_for_like(run, columns, settings) for label, run in columns.items()}
    by_row = defaultdict(list)
    for run in runs:
        by_row[rows[run["run"]]].append(run)
    lines, seen = [], set[object]()
    with_majority = any("majority_accuracy" in results.fits(key) for key in keys)
    for title in (title for title in dict.fromkeys(rows.values()) if title in by_row):
        # A copy of a file, or the same file read in another way, is no new evidence.
        some = by_row[title]
        source = {str([*map(some[0].get, _SOURCE)]), *(run["checksum"] for run in some)} - {""}
        row: Record = {
            "row": title,
            "data": title,
            "dataset": some[0]["dataset"],
            "condition": condition,
        }
        row["independent"] = seen.isdisjoint(source)
        seen |= source
        for label, example in columns.items():
            run = placed.get((title, label), {"run": "", "splits": 0})
            baseline = matched[label] or ("" if label == first else first)
            column: dict[str, Any] = {"column": label, "method": label, "baseline": baseline}
            column |= {key: example[key] for key in ("model", "loss")}
            column["is_baseline"] = label == first
            lines.append(row | column | {key: run[key] for key in ("run", "splits")})
        if with_majority:
            run = max(some, key=lambda run: run["splits"])
            column = dict.fromkeys(["column", "method"], "Majority class")
            control = {"prefix": "majority_", "control": True}
            lines.append(row | column | control | {key: run[key] for key in ("run", "splits")})
    notes = list(notes)
    if again := [line["row"] for line in lines if not line["independent"]]:
        notes.append(f"An earlier row has the same data, so tests leave out {listed(again)}.")
    alone = [
        x for x, run in columns.items() if not matched[x] and run["loss"] not in STANDARD_LOSSES
    ]
    if alone and columns[first]["loss"] in STANDARD_LOSSES:
        notes.append(
            "The standard loss was not run with the same model and settings, so the gain is not "
            f"the loss's alone for {series(alone)}."
        )
    name, title = _name(runs, runs[0]), _title(runs)
    title += f" under {condition}" if changed(runs[0], "condition") else ""
    cells, metrics, command = cells_frame(lines), _metrics(results, runs), _command(runs)
    return Pivot(
        name, title, runs[0]["protocol"], metrics, cells, results, notes=notes, command=command
    )


def _joined(pivots: list[Pivot], runs: list[Record], labels: list[str], notes: list[str]) -> Pivot:
    """All conditions in one pivot, without the controls."""
    columns = {c.column: c for pivot in pivots for c in pivot.contenders}
    lines = []
    for pivot in pivots:
        for row in pivot.rows:
            own = {key: getattr(row, key) for key in ("dataset", "data", "condition")}
            own |= {"row": f"{row.data} ({row.condition})", "independent": False}
            for label in labels:
                absent = columns[label]._replace(run="", splits=0)
                lines.append(pivot.at.get((row.row, label), absent)._asdict() | own)
    results = pivots[0].results
    metrics, cells = _metrics(results, runs), cells_frame(lines)
    name, title, protocol = _name(runs), _title(runs), runs[0]["protocol"]
    return Pivot(
        name, title, protocol, metrics, cells, results, notes=notes, command=_command(runs)
    )


def _name(runs: list[Record], with_condition: Record | None = None) -> str:
    run, condition = runs[0], ""
    if with_condition:
        own = {k: v for k, v in with_condition["changed"].items() if is_condition(k)}
        condition = str(own.pop("condition", ""))
        # A file name would lose the dots and the length of a condition's own settings.
        condition += f"-{zlib.crc32(spell_settings(own).encode()):x}" if own else ""
    parts = ("sweep", run["protocol"], run["budget"], condition, run["task"])
    return "_".join(safe_name(part) for part in parts if part)


def _title(runs: list[Record]) -> str:
    return f"{runs[0]['task'].capitalize()} with {listed(run['model'] for run in runs)}"


def _row_titles(runs: list[Record]) -> dict[str, str]:
    """By run. Rows of one name are told apart by their settings, and the plainest comes first."""
    by_dataset = defaultdict(list)
    for run in runs:
        own = {k: v for k, v in run["changed"].items() if k.startswith("dataset.")}
        by_dataset[run["dataset"]].append((run["run"], own))
    titles = {}
    for dataset, some in by_dataset.items():
        differing = {k for _, own in some for k in own if any(o.get(k) != own[k] for _, o in some)}
        for key, own in sorted(some, key=lambda each: len(each[1])):
            label = spell_settings({k: v for k, v in own.items() if k in differing})
            titles[key] = ", ".join(filter(None, (dataset_title(dataset), label)))
    return titles


def _method_settings(runs: list[Record]) -> tuple[dict[str, Record], Record]:
    """By run, the settings that tell its method from others; and those that all runs have."""
    typed = {
        run["run"]: {
            key: value
            for key, value in run["changed"].items()
            if not (key.startswith("dataset.") or is_condition(key))
        }
        for run in runs
    }
    # A variant leaves out a default, so `model.width=64` would be two methods on two data sets.
    keys = {
        key
        for key in set().union(*typed.values())
        if key.startswith(_DEFAULTS_DIFFER) or all(run.get(key) == runs[0].get(key) for run in runs)
    }
    filled = {
        run["run"]: {k: run[k] for k in keys if k in run and not isinstance(run[k], list | dict)}
        | typed[run["run"]]
        for run in runs
    }
    places = {
        (r["dataset"], changed(r, "dataset"), changed(r, "condition"), r["model"], r["loss"], own)
        for r in runs
        for own in [spell_settings(filled[r["run"]])]
    }
    found = filled if len(places) == len(runs) else typed
    first = next(iter(found.values()))
    shared = {k: v for k, v in first.items() if all(k in o and o[k] == v for o in found.values())}
    own = {run: {k: v for k, v in each.items() if k not in shared} for run, each in found.items()}
    return own, shared


def _method_labels(runs: list[Record], settings: dict[str, Record]) -> dict[str, str]:
    """By run. The standard loss of the most used model leads, and width 64 comes before 128."""
    uses = Counter(run["model"] for run in runs)
    places = {loss: place for place, loss in enumerate(dict.fromkeys(r["loss"] for r in runs))}
    names = {(run["loss"], run["model"]): method_name(run) for run in runs}

    def order(run: Record) -> tuple[object, ...]:
        text = spell_settings(settings[run["run"]])
        padded = re.sub(r"(?<![\d.])\d+", lambda digits: digits[0].zfill(12), text)
        model, loss = run["model"], run["loss"]
        return loss not in STANDARD_LOSSES, -uses[model], model, places[loss], padded

    labels: dict[tuple[str, str, str], str] = {}
    found = {}
    for run in sorted(runs, key=order):
        method = model, loss, own = run["model"], run["loss"], spell_settings(settings[run["run"]])
        if method not in labels:
            label = names[loss, model]
            label = f"{model} {label}" if len(uses) > 1 and loss != "standard" else label
            label += f" ({own})" if own else ""
            labels[method] = f"{label} ({loss})" if label in labels.values() else label
        found[run["run"]] = labels[method]
    return found


def _like_for_like(run: Record, columns: dict[str, Record], settings: dict[str, Record]) -> str:
    """The standard loss under the same settings, or a wider network's gain would be the loss's."""
    wanted = {
        key: value
        for key, value in settings[run["run"]].items()
        if not key.startswith("loss.") and not isinstance(value, list)
    }
    alike = [
        label
        for label, other in columns.items()
        if other["loss"] in STANDARD_LOSSES and other["model"] == run["model"]
        if settings[other["run"]] in (wanted, _without_loss(settings[run["run"]]))
    ]
    return alike[-1] if alike and run["loss"] not in STANDARD_LOSSES else ""


def _without_loss(settings: Record) -> Record:
    return {key: value for key, value in settings.items() if not key.startswith("loss.")}


def _contests(pivot: Pivot) -> Iterator[tuple[pd.DataFrame, str, list[str]]]:
    """Runs, their baseline and the methods to judge: over data sets where a method has enough."""
    results, losses = pivot.results, {c.column: c.loss for c in pivot.contenders}
    tried = defaultdict(list)
    for cell in pivot.filled:
        if losses.get(cell.baseline) in STANDARD_LOSSES:
            standard = pivot.at[cell.row, cell.baseline].run
            pairs = standard and shared_splits(results[cell.run], results[standard])
            if pairs or pivot.failure(cell):
                tried[cell.column].append(cell)
    fields = defaultdict(list)  # a loss's rivals share its network and settings
    for column, (cell, *_) in tried.items():
        alike = (
            cell.loss not in STANDARD_LOSSES
            and cell.model == pivot.at[cell.row, cell.baseline].model
        )
        fields[cell.baseline, alike].append(column)

    def runs(rows: Sequence[str], columns: list[str]) -> pd.DataFrame:
        keys = [[pivot.at[row, column].run for column in columns] for row in rows]
        return pd.DataFrame(keys, list(rows), columns, dtype=object)

    order = list(losses)
    for (baseline, _), found in fields.items():
        rivals = sorted(found, key=order.index)
        general = [c for c in rivals if sum(x.independent for x in tried[c]) >= FEWEST_DATASETS]
        if general:
            rows = [row.row for row in pivot.rows if row.independent]
            yield runs(rows, [baseline, *rivals]), baseline, general
        for row in pivot.by_row:
            present = [column for column in rivals if pivot.at[row, column] in tried[column]]
            if judged := [column for column in present if column not in general]:
                yield runs([row], [baseline, *present]), baseline, judged


def _metrics(results: Results, runs: list[Record]) -> list[str]:
    """What most runs chose their settings by, and then another headline score that all have."""
    fits = [found for run in runs if (found := results.fits(run["run"]))]
    chosen_by = [name for name, _ in Counter(run["metric"] for run in runs).most_common()]
    first = [name for name in chosen_by if any(name in each for each in fits)][:1]
    wanted = [*chosen_by, "mse", "accuracy", "balanced_accuracy"]
    shared = [name for name in wanted if name and all(name in each for each in fits)]
    return list(dict.fromkeys(first + shared))[:2] or list(fits[0])[:1]


def _command(runs: list[Record]) -> str:
    """One sweep for each model and variant."""
    sweeps = defaultdict(list)
    for run in runs:
        sweeps[run["model"], run["variant"]].append(run)
    lines = []
    for some in sweeps.values():
        settings = some[0]["changed"]
        groups = ("dataset", "model", "loss", "protocol", "budget")
        choices = {key: ",".join(dict.fromkeys(run[key] for run in some)) for key in groups}
        kinds = (kind for key, kind in _USER_DATA.items() if key in settings)
        choices["dataset"] = next(kinds, choices["dataset"])
        overrides = [spell_settings({key: value}) for key, value in (choices | settings).items()]
        lines.append(shlex.join(["simloss", "run", *overrides]))
    return "\n".join(lines)
