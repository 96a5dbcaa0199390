"""Grids for runs that no description covers: a user's own losses, data and settings."""

import re
import shlex
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from simloss.files import safe_name
from simloss.old_report.descriptions import STANDARD_LOSSES, Description, Heading
from simloss.old_report.evidence import (
    Result,
    condition_variant,
    data_variant,
    is_condition,
    parse_variant,
    spell_variant,
)
from simloss.old_report.grid import Grid, spell_condition
from simloss.old_report.names import listed, loss_label

_VIEWS = ("scores", "gains", "metrics", "ranks", "curves", "search", "reliability")
_USER_DATA = {
    "dataset.target": "table",
    "dataset.id": "uci",
    "dataset.path": "image_folder",
    "dataset.name": "tu",
}


def own_grids(
    results: Iterable[Result], unavailable: Mapping[str, str] | None = None
) -> list[Grid]:
    """A grid for each protocol, budget, task and condition, with each variant as its own method."""
    groups = defaultdict(list)
    for result in results:
        if result.scores:
            cell, condition = result.cell, condition_variant(result)
            groups[cell.protocol, cell.budget, result.facts.task, condition].append(result)
    return [_grid(group, unavailable or {}) for _, group in sorted(groups.items())]


def _grid(results: list[Result], unavailable: Mapping[str, str]) -> Grid:
    settings = _method_settings(results)
    values = defaultdict(set)
    for found in settings.values():
        for key, value in found.items():
            values[key].add(value)
    fixed = {
        key: next(iter(seen))
        for key, seen in values.items()
        if len(seen) == 1 and all(key in found for found in settings.values())
    }
    several_models = len({result.cell.model for result in results}) > 1
    own_labels = {r.cell.loss: r.facts.label for r in results if r.cell.loss != "standard"}
    methods = {
        result: (
            result.cell.model,
            result.cell.loss,
            spell_variant({k: v for k, v in settings[result].items() if k not in fixed}),
        )
        for result in results
    }
    ordered = dict.fromkeys(methods[result] for result in _baseline_first(results))
    columns: dict[tuple[str, str, str], Heading] = {}
    for model, loss, variant in ordered:
        label = own_labels.get(loss) or loss_label(loss, model)
        label = f"{model} {label}" if several_models and loss != "standard" else label
        label += f" ({variant.replace(';', ', ')})" if variant else ""
        if any(column.label == label for column in columns.values()):
            label += f" ({loss})"
        against = (
            None
            if loss in STANDARD_LOSSES
            else _matching_baseline(model, variant, columns.values())
        )
        columns[model, loss, variant] = Heading(
            model=model,
            loss=loss,
            variant=variant,
            label=label,
            baseline=not columns,
            against=against,
        )

    row_of = _rows(results)
    placed = {(row_of[result], columns[methods[result]]): result for result in results}
    # A data set's plainest variant comes first, since that is the one that is ranked.
    order = list(dict.fromkeys(row.dataset for row in row_of.values()))
    rows = sorted(
        dict.fromkeys(row_of.values()),
        key=lambda row: (order.index(row.dataset), len(parse_variant(row.variant))),
    )
    headings = list(columns.values())
    if with_majority := {
        row: r for (row, _), r in placed.items() if "majority_accuracy" in r.scores
    }:
        majority = Heading(label="Majority class", prefix="majority_", control=True)
        headings.append(majority)
        placed |= {(row, majority): result for row, result in with_majority.items()}
    rows += [Heading(dataset=name) for name in unavailable if name not in order]

    cell, task = results[0].cell, results[0].facts.task
    condition = spell_condition(variant) if (variant := condition_variant(results[0])) else ""
    parts = filter(None, ("sweep", cell.protocol, cell.budget, _short(condition), task))
    models = listed(result.cell.model for result in results)
    shared = f"All runs have {listed(f'{k}={v}' for k, v in fixed.items())}."
    description = Description(
        name="_".join(map(safe_name, parts)),
        title=f"{task.capitalize()} with {models}" + f" under {condition}" * bool(condition),
        part="own",
        protocol=cell.protocol,
        rows=rows,
        columns=headings,
        metrics=_metrics(results),
        views=dict.fromkeys(_VIEWS, ""),
        command=_command(results),
        notes=[shared] if fixed else [],
    )
    return Grid(description, placed, unavailable)


def _rows(results: list[Result]) -> dict[Result, Heading]:
    """Rows of one name are labelled by the settings in which they differ."""
    variants = defaultdict(set)
    for result in results:
        variants[result.cell.dataset].add(data_variant(result))
    rows = {}
    for result in results:
        dataset, variant = result.cell.dataset, data_variant(result)
        shared = set.intersection(*(set(each.split(";")) for each in variants[dataset]))
        label = ", ".join(part for part in variant.split(";") if part not in shared)
        rows[result] = Heading(dataset=dataset, variant=variant, label=label)
    return rows


def _short(condition: str) -> str:
    """For a file name, which would lose the dots and the length of a condition's own settings."""
    name, _, settings = condition.partition("condition.")
    return name.rstrip(", ") + (f"-{zlib.crc32(settings.encode()):x}" if settings else "")


def _matching_baseline(model: str, variant: str, columns: Iterable[Heading]) -> Heading | None:
    """The usual loss under the same settings, or a wider network's gain would be the loss's."""
    shared = {k: v for k, v in parse_variant(variant).items() if not k.startswith("loss.")}
    for column in columns:
        same = (column.model, column.variant) == (model, spell_variant(shared))
        if same and column.loss in STANDARD_LOSSES:
            return column
    return None


def _baseline_first(results: list[Result]) -> list[Result]:
    """The usual loss of the most used model leads, then losses as given, width 64 before 128."""
    uses = Counter(result.cell.model for result in results)
    losses = list(dict.fromkeys(result.cell.loss for result in results))

    def order(result: Result) -> tuple[object, ...]:
        cell = result.cell
        variant = re.sub(r"(?<![\d.])\d+", lambda digits: digits[0].zfill(12), cell.variant)
        place = losses.index(cell.loss)
        return cell.loss not in STANDARD_LOSSES, -uses[cell.model], cell.model, place, variant

    return sorted(results, key=order)


def _method_settings(results: list[Result]) -> dict[Result, dict[str, str]]:
    """Each run's value for every key in any variant, even where that is the run's default.

    Otherwise `model.width=64` would be one method on some data sets and another on the rest.
    """
    variants = {result: parse_variant(result.cell.variant) for result in results}
    changed = {key for variant in variants.values() for key in variant}
    keys = sorted(key for key in changed if not (key.startswith("dataset.") or is_condition(key)))
    known = {result: parse_variant(result.facts.settings) | variants[result] for result in results}
    filled = {r: {key: known[r][key] for key in keys if key in known[r]} for r in results}
    identities = {
        (r.cell.dataset, data_variant(r), r.cell.model, r.cell.loss, spell_variant(filled[r]))
        for r in results
    }
    if len(identities) < len(results):  # filling in would make two runs look alike
        return {r: {key: variants[r][key] for key in keys if key in variants[r]} for r in results}
    return filled


def _metrics(results: list[Result]) -> list[str]:
    """What settings were most often chosen by, then another headline score that all have."""
    chosen_by = [name for name, _ in Counter(r.facts.chosen_by for r in results).most_common()]
    wanted = [*chosen_by, "mse", "accuracy", "balanced_accuracy"]
    shared = [metric for metric in wanted if all(metric in result.scores for result in results)]
    first = [name for name in chosen_by if any(name in result.scores for result in results)][:1]
    return list(dict.fromkeys(first + shared))[:2] or list(results[0].scores)[:1]


def _command(results: list[Result]) -> str:
    """One sweep for each model and variant."""
    sweeps = defaultdict(list)
    for result in results:
        sweeps[result.cell.model, result.cell.variant].append(result.cell)
    lines = []
    for (model, variant), cells in sweeps.items():
        settings = parse_variant(variant)
        kind = next((kind for key, kind in _USER_DATA.items() if key in settings), None)
        choices = {
            "dataset": kind or ",".join(dict.fromkeys(cell.dataset for cell in cells)),
            "model": model,
            "loss": ",".join(dict.fromkeys(cell.loss for cell in cells)),
            "protocol": cells[0].protocol,
            "budget": cells[0].budget,
        }
        overrides = [f"{key}={value}" for key, value in (choices | settings).items()]
        lines.append(shlex.join(["simloss", "run", "-m", *overrides]))
    return "\n".join(lines)
