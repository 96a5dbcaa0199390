"""Making a data set of a user's table, and saying what was understood."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from simloss.data import schema as schemas
from simloss.data.dataset import Dataset
from simloss.data.limits import check_cells
from simloss.data.reading.options import ReadOptions
from simloss.data.reading.values import parse_columns
from simloss.data.reading.words import find_column, key, listing, matching, tidy
from simloss.errors import ConfigError, DataError
from simloss.spec import Task

MIN_CLASS_ROWS = 5
MIN_ROWS = 10
MAX_CATEGORIES = 100
MAX_GUESSED_CLASSES = 20
_POSITIVE_WORDS = {"yes", "y", "true", "positive", "pos"}
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|row|key|no|nr)\W*$)|[a-z](Id|ID)$")


@dataclass(frozen=True)
class TableOptions(ReadOptions):
    """How to read a file, and what its columns mean."""

    target: str = "target"
    task: Task | None = None
    positive: str | None = None
    drop: Collection[str] = ()
    categorical: Collection[str] = ()
    drop_small_classes: bool = False
    match_case: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.task not in (None, "classification", "regression"):
            raise self.refusal("task", "classification or regression")
        for switch in ("drop_small_classes", "match_case"):
            if getattr(self, switch) not in (True, False):
                raise self.refusal(switch, "true or false")

    @classmethod
    def from_config(cls, config: dict[str, Any], prefix: str = "dataset.") -> "TableOptions":
        names = [option.name for option in fields(cls)]
        given = {name: config[name] for name in names if config.get(name) is not None}
        for name in {"drop", "categorical", "missing"} & set(given):
            words = given[name] if isinstance(given[name], list | tuple) else [given[name]]
            given[name] = [tidy(word) for word in words]
        return cls(**given | {"prefix": prefix})


def understand(cells: pd.DataFrame, options: TableOptions) -> tuple[Dataset, list[str]]:
    """The data set in a frame of unparsed cells, and the remarks that describe it."""
    target = find_column(options.target, cells)
    dropped = {find_column(name, cells): "as asked" for name in options.drop}
    categorical = [find_column(name, cells) for name in options.categorical]
    if target in dropped or f"{target}#2" in cells:
        raise ConfigError(f"The target '{target}' must be one column, and must not be dropped.")
    dropped |= dict.fromkeys(cells.attrs.get("row_numbers", []), "row numbers")
    frame = parse_columns(cells, options, [*dropped, *categorical])
    remarks = list(frame.attrs["notes"])
    if gaps := frame[target].isna().sum():
        remarks.append(f"Rows left out for want of a target: {gaps:,}.")
        frame = frame[frame[target].notna()]
    if len(frame) < MIN_ROWS:
        raise DataError(
            f"Only {len(frame)} rows have a value for '{target}'; splitting needs {MIN_ROWS}."
        )
    task = options.task or _guess_task(frame[target], options, remarks)
    classes: list[str] = []
    if task == "classification":
        classes, targets = _classes(frame[target], options, remarks)
        frame, targets = frame[targets >= 0], targets[targets >= 0]
    else:
        targets = schemas.as_numbers(frame[target])
        if np.ptp(targets) == 0:
            raise DataError(f"The target '{target}' is constant: there is nothing to predict.")

    order = [name for name in frame if name != target]
    columns = []
    # In the order of their names, so that the file's order of columns changes no result.
    for name in sorted(order, key=_natural_order):
        if name in dropped:
            continue
        if reason := _useless(frame[name], forced=name in categorical):
            dropped[name] = reason
            continue
        columns.append(_describe(frame[name], options, remarks))
        remarks += _warnings(frame[name], targets, task, options)
    if dropped:
        remarks.append(f"Dropped: {listing(f'{name} ({why})' for name, why in dropped.items())}.")
    if not columns:
        raise DataError(f"No column besides '{target}' can serve as a feature. {' '.join(remarks)}")
    width = sum(len(column.get("categories", [None])) for column in columns)
    check_cells(len(frame) * width, "With its categories one-hot, the table")
    schema = {"target": target, "columns": columns, "order": order}
    schema |= {"match_case": options.match_case, "missing": list(options.missing)}
    dataset = Dataset(schemas.features(frame, schema), targets, task, classes, schema=schema)
    return dataset, [*_summary(dataset, frame, schema), *remarks]


def _guess_task(cells: pd.Series, options: TableOptions, remarks: list[str]) -> Task:
    if cells.dtype.kind not in "fM" or cells.nunique() <= 2:
        return "classification"
    if (schemas.as_numbers(cells) % 1).any():
        return "regression"
    few = cells.nunique() <= MAX_GUESSED_CLASSES
    remarks.append(
        f"The target's {cells.nunique()} whole numbers are taken as "
        f"{'classes' if few else 'amounts'}; if they are not, set "
        f"{options.spell('task', 'regression' if few else 'classification')}."
    )
    return "classification" if few else "regression"


def _classes(
    cells: pd.Series, options: TableOptions, remarks: list[str]
) -> tuple[list[str], np.ndarray]:
    """The class names and each row's class number, which is -1 for a row to leave out."""
    counts = _levels(cells, options, remarks)
    small = [name for name, count in counts.items() if count < MIN_CLASS_ROWS]
    sizes = listing(f"'{name}' ({counts[name]})" for name in small)
    if small and not options.drop_small_classes:
        amounts = f"; for amounts, set {options.spell('task', 'regression')}"
        raise DataError(
            f"Too few rows to split the class {sizes} of '{cells.name}': each class needs "
            f"{MIN_CLASS_ROWS}, so that training, validation and test all get some. Correct or "
            f"merge the labels, or set {options.spell('drop_small_classes', 'true')}"
            f"{amounts if cells.dtype.kind == 'f' else ''}."
        )
    if small:
        remarks.append(f"Classes left out as too small: {sizes}.")
    classes = [name for name in counts if name not in small]
    if len(classes) < 2:
        raise DataError(f"The target '{cells.name}' needs two classes, but has {len(classes)}.")
    if len(classes) == 2 or options.positive is not None:
        positive = _positive(classes, counts, options)
        classes.sort(key=lambda name: name == positive)
    return classes, schemas.codes(cells, classes, options.match_case)


def _positive(classes: list[str], counts: dict[str, int], options: TableOptions) -> str:
    if options.positive is None:
        if {key(name) for name in classes} in ({"0", "1"}, {"-1", "1"}):
            return "1" if "1" in classes else classes[-1]
        affirmative = [name for name in classes if key(name) in _POSITIVE_WORDS]
        return min(reversed(affirmative or classes), key=counts.__getitem__)
    chosen = matching(options.positive, classes)
    if len(classes) != 2 or not chosen:
        raise options.refusal("positive", f"one of two classes, and they are {listing(classes)}")
    return chosen[0]


def _levels(cells: pd.Series, options: TableOptions, remarks: list[str]) -> dict[str, int]:
    """Each category, in its commonest spelling, with its number of rows."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, count in cells.value_counts().items():
        spellings[key(cell, match_case=options.match_case)][tidy(cell)] += count
    groups = [spellings[name] for name in sorted(spellings, key=_natural_order)]
    if merged := [" = ".join(group) for group in groups if len(group) > 1]:
        remarks.append(
            f"In '{cells.name}', read as the same: {listing(merged)}. "
            f"To tell letter cases apart, set {options.spell('match_case', 'true')}."
        )
    return {group.most_common(1)[0][0]: group.total() for group in groups}


def _useless(cells: pd.Series, *, forced: bool) -> str | None:
    """Why no model can learn from a column."""
    distinct = cells.nunique()
    is_text = cells.dtype.kind not in "fM"
    if distinct == 0:
        return "empty"
    if distinct == 1 and not (is_text and cells.isna().any()):
        return "constant"
    if is_text and not forced and distinct > max(cells.count() / 2, min(cells.count() - 1, 20)):
        return "text that rarely repeats, like an ID"
    return None


def _describe(cells: pd.Series, options: TableOptions, remarks: list[str]) -> dict[str, Any]:
    if cells.dtype.kind in "fM":
        return {"name": cells.name, "kind": "number" if cells.dtype.kind == "f" else "date"}
    counts = _levels(cells, options, remarks)
    common = {name for name, _ in Counter(counts).most_common(MAX_CATEGORIES)}
    if len(common) < len(counts):
        remarks.append(
            f"'{cells.name}' has {len(counts):,} categories; the {len(common)} commonest are used."
        )
    return {"name": cells.name, "kind": "one_hot", "categories": [n for n in counts if n in common]}


def _warnings(
    cells: pd.Series, targets: np.ndarray, task: Task, options: TableOptions
) -> list[str]:
    name, known = str(cells.name), cells.notna().to_numpy()
    values, targets = cells.to_numpy()[known], targets[known]
    distinct, is_number = cells.nunique(), cells.dtype.kind == "f"
    if is_number:
        values = schemas.as_numbers(cells)[known]
    copies = False
    if known.mean() > 0.5 and np.ptp(targets) > 0:
        if task == "classification":
            pairs = len(pd.DataFrame({"value": values, "target": targets}).drop_duplicates())
            copies = pairs == distinct == len(np.unique(targets))
        elif is_number:
            copies = abs(np.corrcoef(values, targets)[0, 1]) > 0.9999
    counts_rows = is_number and distinct == len(cells) and not (values % 1).any()
    if copies:
        finding = "is a copy of the target, so the scores will mean nothing"
    elif is_number and (_ID_NAME.search(name) or (counts_rows and np.ptp(values) < 1.1 * distinct)):
        finding = "looks like an ID, which can give the target away"
    else:
        return []
    return [f"Warning: '{name}' {finding}. Leave it out with {options.spell('drop', [name])}."]


def _summary(dataset: Dataset, frame: pd.DataFrame, schema: dict[str, Any]) -> list[str]:
    rows, width = dataset.inputs.shape
    if dataset.classes:
        sizes = zip(dataset.classes, np.bincount(dataset.targets), strict=True)
        goal = f"{len(dataset.classes)} classes: {listing(f'{n} ({size:,})' for n, size in sizes)}"
        if len(dataset.classes) == 2:
            goal += f"; {dataset.classes[1]} is the positive class"
    else:
        goal = f"regression, from {dataset.targets.min():g} to {dataset.targets.max():g}"
    lines = [f"{rows:,} rows, {width:,} features. Target '{schema['target']}', {goal}."]
    kinds = defaultdict(list)
    for column in schema["columns"]:
        name, gaps = column["name"], frame[column["name"]].isna().sum()
        if column["kind"] == "date":
            kinds["Dates, as days"].append(name)
        if column["kind"] == "one_hot":
            kinds["Categories, one-hot"].append(f"{name} ({len(column['categories'])})")
        if gaps and column["kind"] == "one_hot":
            kinds["Gaps left without a category"].append(f"{name} ({gaps:,})")
        elif gaps:
            kinds["Gaps imputed with the training part's median"].append(f"{name} ({gaps:,})")
    return lines + [f"{kind}: {listing(names)}." for kind, names in kinds.items()]


def _natural_order(name: str) -> tuple[list[str | int], str]:
    """Sorts column_2 before column_10."""
    parts = re.split(r"([0-9]{1,18})", key(name))
    return [int(part) if n % 2 else part for n, part in enumerate(parts)], name
