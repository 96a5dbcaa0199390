"""A user's own runs as sweeps: their pivots and their verdicts."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from simloss.files import safe_name
from simloss.report import methods, names
from simloss.report.caveats import caveats
from simloss.report.names import STANDARD_LOSSES, listed, series
from simloss.report.pivot import Line, Pivot, cells_frame
from simloss.report.results import Record, Results, changed, grouped, spell_settings, within
from simloss.report.table import Table
from simloss.report.verdicts import FEWEST_DATASETS, Verdict, compare, shared_splits, verdicts_table
from simloss.stats.estimates import ALPHA

# The settings that say which data a run is on, and not how that is read or split
_SOURCE = ("dataset", "dataset.path", "dataset.sheet", "dataset.id", "dataset.target")
_DEFAULTS_DIFFER = ("model.", "loss.", "trainer.epochs", "trainer.batch_size")  # between data sets
_MAJORITY = {"column": "Majority class", "method": "Majority class", "prefix": "majority_"}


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
        for pivot, runs, judged in contests:
            on = f"on {runs.index[0]}" if len(runs) == 1 else ""
            where = f"{on} under {pivot.rows[0].condition}".strip() if self.has_conditions else on
            alpha, baseline, metric = ALPHA * len(judged) / total, runs.columns[0], pivot.metrics[0]
            found += compare(
                pivot.results, runs, baseline, metric, methods=judged, alpha=alpha, where=where
            )
        return found

    @property
    def sentences(self) -> list[str]:
        """One for each method against the standard loss."""
        judged = grouped((v for v in self.verdicts if not v.is_best_rival), lambda v: v.method)
        return [f"{name} {'; it '.join(v.clause for v in own)}." for name, own in judged.items()]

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

    def sweep(run: Record) -> tuple[object, ...]:
        budget, protocol = run["budget"], run["protocol"]
        flaws = budget == "smoke", budget != "full", protocol != "fair"
        return *flaws, protocol, budget, run["task"]

    tried = (run for run in results.records.values() if run["splits"] or run["failure"])
    groups = grouped((run for run in tried if run["task"] and not run["study"]), sweep)
    finished = (runs for _, runs in sorted(groups.items()) if any(run["splits"] for run in runs))
    return [_sweep(results, runs) for runs in finished]


def _sweep(results: Results, runs: list[Record]) -> Sweep:
    """Works on copies of the runs, which gain `data`, `settings`, `column`, `place` and `under`."""
    runs = _with_rows(runs)
    shared = _add_settings(runs)
    _add_columns(runs)
    runs.sort(key=lambda run: bool(changed(run, "condition")))
    conditions = grouped(runs, lambda run: changed(run, "condition"))
    labels = {typed: names.condition_name(some[0]) for typed, some in conditions.items()}
    for typed, some in conditions.items():
        is_unique = list(labels.values()).count(labels[typed]) == 1
        for run in some:
            run["under"] = labels[typed] if is_unique or not typed else typed
    notes = [f"All runs have {spell_settings(shared)}."] if shared else []
    pivots = [_pivot(results, some, notes) for some in conditions.values()]
    every = [run for some in conditions.values() for run in some]
    return Sweep(_pivot(results, every, notes) if pivots[1:] else pivots[0], pivots)


def _with_rows(runs: list[Record]) -> list[Record]:
    """Rows of one name are told apart by their settings, and the plainest comes first."""
    found = []
    for dataset, some in grouped(runs, lambda run: run["dataset"]).items():
        for run in sorted(some, key=lambda run: len(within(run["changed"], "dataset"))):
            own = within(run["changed"], "dataset").items()
            differing = {k: v for k, v in own if any(x["changed"].get(k) != v for x in some)}
            title = (names.dataset_title(dataset), spell_settings(differing))
            found.append(run | {"data": ", ".join(filter(None, title))})
    return found


def _add_settings(runs: list[Record]) -> Record:
    """Give each run the settings that tell its method from others, and return the shared ones."""
    typed = {key: None for run in runs for key in run["changed"]}
    keys = typed.keys() - within(typed, "dataset", "condition").keys()
    # A variant leaves out a default, so `model.width=64` would be two methods on two data sets.
    alike = {key for key in keys if all(run.get(key) == runs[0].get(key) for run in runs)}
    filled = alike | {key for key in keys if key.startswith(_DEFAULTS_DIFFER)}
    for run in runs:
        defaults = {k: run[k] for k in filled & run.keys() if not isinstance(run[k], list | dict)}
        run["settings"] = defaults | {k: v for k, v in run["changed"].items() if k in keys}
    first = runs[0]["settings"].items()
    shared = dict(item for item in first if all(item in run["settings"].items() for run in runs))
    for run in runs:
        run["settings"] = {k: v for k, v in run["settings"].items() if k not in shared}
    return shared


def _add_columns(runs: list[Record]) -> None:
    """The standard loss of the most used model leads, and width 64 comes before 128."""
    uses, losses = Counter(run["model"] for run in runs), [run["loss"] for run in runs]
    by_method = grouped(runs, lambda x: (x["model"], x["loss"], spell_settings(x["settings"])))
    taken = set()
    for (model, loss, own), some in by_method.items():
        label = names.method_name(some[-1])
        label = f"{model} {label}" if len(uses) > 1 and loss != "standard" else label
        label += f" ({own})" if own else ""
        label += f" ({loss})" if label in taken else ""
        taken.add(label)
        padded = re.sub(r"(?<![\d.])\d+", lambda digits: digits[0].zfill(12), own)
        place = loss not in STANDARD_LOSSES, -uses[model], model, losses.index(loss), padded
        for run in some:
            run.update(column=label, place=place)


def _pivot(results: Results, runs: list[Record], notes: list[str]) -> Pivot:
    several = any(run["under"] != runs[0]["under"] for run in runs)
    columns, unmatched = _columns(runs)
    has_majority = any("majority_accuracy" in results.fits(run["run"]) for run in runs)
    lines, seen = [], set[object]()
    for (under, data), some in grouped(runs, lambda run: (run["under"], run["data"])).items():
        # A copy of a file, or the same file read in another way, is no new evidence.
        sources = {str([*map(some[0].get, _SOURCE)]), *(run["checksum"] for run in some)} - {""}
        row: Record = {"row": f"{data} ({under})" if several else data, "condition": under}
        row |= {"data": data, "dataset": some[0]["dataset"], "independent": not seen & sources}
        seen |= sources
        placed = {run["column"]: {"run": run["run"], "splits": run["splits"]} for run in some}
        lines += [row | column | placed.get(column["column"], {}) for column in columns]
        if has_majority:
            longest = max(placed.values(), key=lambda run: run["splits"])
            lines.append(row | _MAJORITY | longest | {"control": True})
    notes = list(notes)
    if not several and (again := [line["row"] for line in lines if not line["independent"]]):
        notes.append(f"An earlier row has the same data, so tests leave out {listed(again)}.")
    if unmatched and columns[0]["loss"] in STANDARD_LOSSES:
        notes.append(
            "The standard loss was not run with the same model and settings, so the gain is not "
            f"the loss's alone for {series(unmatched)}."
        )
    first = runs[0]
    condition = "" if several else _condition_stem(first)
    parts = ("sweep", first["protocol"], first["budget"], condition, first["task"])
    name = "_".join(safe_name(part) for part in parts if part)
    title = f"{first['task'].capitalize()} with {listed(run['model'] for run in runs)}"
    title += f" under {first['under']}" if condition else ""
    metrics, cells = _metrics(results, runs), cells_frame(lines)
    return Pivot(name, title, first["protocol"], metrics, cells, results, notes=notes)


def _columns(runs: list[Record]) -> tuple[list[Record], list[str]]:
    """Each with its baseline, and the labels of those for which that is only the first column."""
    examples = {run["column"]: run for run in sorted(runs, key=lambda run: run["place"])}
    first, columns, unmatched = next(iter(examples)), [], []
    for label, run in examples.items():
        baseline = "" if label == first else first
        if run["loss"] not in STANDARD_LOSSES:
            alike = [other for other in examples if _is_like_for_like(examples[other], run)]
            baseline = alike[-1] if alike else baseline
            unmatched += [] if alike else [label]
        column = {"column": label, "method": label, "model": run["model"], "loss": run["loss"]}
        columns.append(column | {"baseline": baseline})
    return columns, unmatched


def _is_like_for_like(standard: Record, run: Record) -> bool:
    """Otherwise a wider network's gain would count as the loss's. A search may be the loss's."""
    wanted = {k: v for k, v in run["settings"].items() if not k.startswith("loss.")}
    fixed = {k: v for k, v in wanted.items() if not isinstance(v, list)}
    is_standard = standard["loss"] in STANDARD_LOSSES and standard["model"] == run["model"]
    return is_standard and standard["settings"] in (wanted, fixed)


def _condition_stem(run: Record) -> str:
    """A file name would lose the dots and the length of a condition's own settings."""
    own = within(run["changed"], "condition")
    name = str(own.pop("condition", ""))
    return f"{name}-{zlib.crc32(spell_settings(own).encode()):x}" if own else name


def _metrics(results: Results, runs: list[Record]) -> list[str]:
    """What most runs chose their settings by, and then another headline score that all have."""
    fits = [found for run in runs if (found := results.fits(run["run"]))]
    chosen_by = [name for name, _ in Counter(run["metric"] for run in runs).most_common()]
    first = [name for name in chosen_by if any(name in each for each in fits)][:1]
    wanted = [*chosen_by, "mse", "accuracy", "balanced_accuracy"]
    shared = [name for name in wanted if all(name in each for each in fits)]
    return list(dict.fromkeys(first + shared))[:2] or list(fits[0])[:1]


def _contests(pivot: Pivot) -> Iterator[tuple[pd.DataFrame, list[str]]]:
    """Runs with their baseline first, and the methods to judge: over data sets, if enough."""

    def is_judged(cell: Line) -> bool:
        standard = pivot.at.get((cell.row, cell.baseline))
        if not standard or standard.loss not in STANDARD_LOSSES:
            return False
        return bool(pivot.failure(cell) or shared_splits(pivot.results, cell.run, standard.run))

    def rivalry(cell: Line) -> tuple[str, bool]:
        """A loss's rivals are other losses on its baseline's network."""
        model = pivot.at[cell.row, cell.baseline].model
        return cell.baseline, cell.loss not in STANDARD_LOSSES and cell.model == model

    runs = pivot.cells.pivot(index="row", columns="column", values="run")
    for (baseline, _), cells in grouped(filter(is_judged, pivot.filled), rivalry).items():
        rivals = list(dict.fromkeys(cell.column for cell in cells))
        datasets = Counter(cell.column for cell in cells if cell.independent)
        if general := [column for column in rivals if datasets[column] >= FEWEST_DATASETS]:
            rows = [row.row for row in pivot.rows if row.independent]
            yield runs.loc[rows, [baseline, *rivals]], general
        for row, present in grouped(cells, lambda cell: cell.row).items():
            if judged := [cell.column for cell in present if cell.column not in general]:
                yield runs.loc[[row], [baseline, *(cell.column for cell in present)]], judged
