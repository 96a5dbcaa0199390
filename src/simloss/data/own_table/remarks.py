"""Telling the user what was understood of a table, and what looks wrong in it."""

import re
import shlex
from collections import defaultdict

import numpy as np
import pandas as pd

from simloss.config.spec import Task
from simloss.data import schema as schemas
from simloss.data.dataset import Dataset, Schema
from simloss.data.own_table.options import TableOptions
from simloss.text import listing

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|row|key|no|nr)\W*$)|[a-z](Id|ID)$")


def leak_warnings(
    cells: pd.Series, targets: np.ndarray, task: Task, options: TableOptions
) -> list[str]:
    """A warning if a column looks like an ID or a copy of the target."""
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
    return [f"Warning: '{name}' {finding}. {_how_to_drop(name, options)}"]


def _how_to_drop(name: str, options: TableOptions) -> str:
    if not options.prefix:
        return "Leave it out of the features."
    return f"Leave it out with {override(f'{options.prefix}drop', name, '[{}]')}."


def override(key: str, name: str, form: str = "{}") -> str:
    """A setting that names a column, quoted for Hydra and then for the shell if need be."""
    if name.isascii() and name.isidentifier():
        return f"{key}={form.format(name)}"
    quoted = '"' + name.replace('"', r"\"") + '"'
    return shlex.quote(f"{key}={form.format(quoted)}")


def summary(dataset: Dataset, frame: pd.DataFrame, schema: Schema) -> list[str]:
    """The sizes, the target, and how columns and gaps are treated."""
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
