"""Making a data set of a user's table."""

from collections import Counter

import numpy as np
import pandas as pd

from simloss.config.spec import Task
from simloss.data import schema as schemas
from simloss.data.dataset import Column, Dataset, Schema
from simloss.data.limits import check_cells
from simloss.data.own_table.labels import levels, read_targets, with_noisy_targets
from simloss.data.own_table.leaks import without_leaks
from simloss.data.own_table.split_columns import with_split_columns
from simloss.data.reading.options import TableOptions
from simloss.data.reading.values import parse_columns, refuse
from simloss.data.words import find_column, natural_order, tidy
from simloss.errors import ConfigError, DataError
from simloss.text import listing

MAX_CATEGORIES = 100
_STATISTICS = ("sum", "mean", "min", "max", "median", "std")
_DIGITS_AND_A_WORD = r"\W*\d[\d\W]*(?:(?<![-.])[^\W\d]{1,9}[\d\W]*)?"  # as 12 lb or 5 März 24


def to_dataset(
    cells: pd.DataFrame, options: TableOptions
) -> tuple[Dataset, list[str], list[str], str]:
    """The data set in a frame of unparsed cells, its texts, and a Source's remarks and note."""
    roles = _find_roles(cells, options)
    target = roles["target"]
    dropped = {find_column(name, cells) for name in options.drop}
    dropped |= set(cells.attrs.get("row_numbers", []))
    categorical = {find_column(name, cells) for name in options.categorical}
    as_text = {*dropped, *categorical, *cells.attrs.pop("text", [])} - {roles.get("time")}
    as_text |= {roles[role] for role in ("group", "split") if role in roles}
    labels = {name for role, name in roles.items() if role == "text" or name in categorical}
    frame = parse_columns(cells, options, as_text, labels - {roles.get("time")})
    remarks, units = frame.attrs["notes"], frame.attrs.pop("units")
    if footers := _summary_rows(frame):
        remarks.append(f"Skipped the summaries in row {listing(map(str, footers))}.")
    parsed = frame[target].drop(index=footers)
    targets, classes = read_targets(cells[target], parsed, target in units, options, remarks)
    frame = frame.loc[targets.index]

    # In the order of their names, so that the file's order of columns changes no result.
    names = sorted(set(frame) - {*dropped, *roles.values()}, key=natural_order)
    if useless := [name for name in names if _is_useless(frame[name], name in categorical)]:
        remarks.append(f"Dropped, as constant or as text that rarely repeats: {listing(useless)}.")
    names = [name for name in names if name not in useless]
    if not names and "text" not in roles:
        raise DataError(f"No column besides '{target}' can serve as a feature. {' '.join(remarks)}")
    columns = [_describe(frame[name], units.get(name, ""), options, remarks) for name in names]
    width = sum(len(column.get("categories", [None])) for column in columns)
    check_cells(len(frame) * width, "With its categories one-hot, the table")
    order = [name for name in frame if name != target]
    schema: Schema = {"target": target, "columns": columns, "order": order}
    schema |= {"match_case": options.match_case, "missing": list(options.missing)}
    task: Task = "classification" if classes else "regression"
    inputs = schemas.features(frame, schema)
    dataset = Dataset(inputs, targets.to_numpy(), task, classes, schema=schema)
    dataset = with_split_columns(dataset, cells, frame, roles, options)
    dataset, notes = without_leaks(dataset, frame, names, roles, options)
    if name := roles.get("noisy_target", ""):
        dataset = with_noisy_targets(dataset, cells[name][frame.index], frame[name], options)
        notes.append(f"Training and validation rows have the labels in '{name}'.")
    texts = frame[roles["text"]].fillna("").tolist() if "text" in roles else []
    return dataset, texts, [*_summary(dataset, frame, schema), *remarks, *notes], " ".join(notes)


def _find_roles(cells: pd.DataFrame, options: TableOptions) -> dict[str, str]:
    roles = {role: find_column(name, cells) for role, name in options.roles.items()}
    if f"{roles['target']}#2" in cells:
        raise DataError(f"Two columns are named '{roles['target']}'. Rename one.")
    splitting = {roles.get(role) for role in ("group", "time", "split")}
    dropped = {find_column(name, cells) for name in options.drop} - splitting
    kept = {find_column(name, cells) for name in options.keep}
    for name, count in Counter([*roles.values(), *dropped, *kept]).items():
        if count > 1:
            raise ConfigError(f"Two options name the column '{name}'. Leave it out of one.")
    if options.extractor and "text" not in roles:
        raise ConfigError(f"An extractor needs {options.spell('text', 'COLUMN')}.")
    return roles


def _summary_rows(frame: pd.DataFrame) -> list[int]:
    """The last rows, if each has two numbers or more and all are one statistic of the rest."""
    numbers = frame.select_dtypes("float").iloc[:, :20].replace([-np.inf, np.inf], np.nan)
    for count in range(min(len(_STATISTICS), len(frame) - 10), 0, -1):
        above = numbers.iloc[:-count]
        above = above.loc[:, above.max() > above.min()]
        for number, row in numbers.iloc[-count:][above.columns].iterrows():
            # A row of data can equal a maximum or a median, so those must be labelled as such.
            words = " ".join(map(tidy, frame.loc[number])).lower()
            named = [how for how in _STATISTICS if how in f"sum mean {words}"]
            errors = ((row - above.agg(how)).abs() / above.std() for how in named)
            if row.count() < 2 or all(error.max() > 0.01 for error in errors):
                break
        else:
            return list(frame.index[-count:])
    return []


def _is_useless(cells: pd.Series, is_categorical: bool) -> bool:
    """Whether a column is empty, constant, or text that rarely repeats, like an ID."""
    distinct, is_text = cells.nunique(), cells.dtype.kind not in "fM"
    if distinct == 0 or (distinct == 1 and not (is_text and cells.hasnans)):
        return True
    if (
        is_categorical
        or not is_text
        or distinct <= max(cells.count() / 2, min(cells.count() - 1, 20))
    ):
        return False
    sample = cells.dropna().head(100).astype(object)
    dates = pd.to_datetime(sample, format="mixed", errors="coerce", utc=True)
    if (numeric := sample.str.fullmatch(_DIGITS_AND_A_WORD) | (dates.dt.year > 1900)).mean() > 0.5:
        refuse(
            sample, numeric, "Write it in one unit or as 2024-03-31, or list it in dataset.drop."
        )
    return True


def _describe(cells: pd.Series, unit: str, options: TableOptions, remarks: list[str]) -> Column:
    name = str(cells.name)
    if cells.dtype.kind in "fM":
        return {"name": name, "kind": "number" if cells.dtype.kind == "f" else "date", "unit": unit}
    counts = levels(cells, options, remarks)
    common = dict(Counter(counts).most_common(MAX_CATEGORIES))
    return {"name": name, "kind": "one_hot", "categories": [c for c in counts if c in common]}


def _summary(dataset: Dataset, frame: pd.DataFrame, schema: Schema) -> list[str]:
    (rows, width), classes, columns = dataset.inputs.shape, dataset.classes, schema["columns"]
    goal = f"regression, from {dataset.targets.min():g} to {dataset.targets.max():g}"
    if classes:
        sizes = zip(classes, np.bincount(dataset.targets), strict=True)
        goal = f"{len(classes)} classes: {listing(f'{name} ({n:,})' for name, n in sizes)}"
        goal += f"; {classes[1]} is the positive class" if len(classes) == 2 else ""
    lines = [f"{rows:,} rows, {width:,} features. Target '{schema['target']}', {goal}."]
    gaps = {column["name"]: frame[column["name"]].isna().sum() for column in columns}
    categories = {column["name"]: len(column.get("categories", [])) for column in columns}
    for title, counts in {"Missing values": gaps, "Categories, one-hot": categories}.items():
        if listed := listing(f"{name} ({n:,})" for name, n in counts.items() if n):
            lines.append(f"{title}: {listed}.")
    return lines
