"""Making a data set of a user's table."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from simloss.data import schema as schemas
from simloss.data.dataset import Column, Dataset, Schema
from simloss.data.limits import check_cells
from simloss.data.own_table.labels import levels, read_targets, with_noisy_targets
from simloss.data.own_table.leaks import without_leaks
from simloss.data.own_table.options import TableOptions
from simloss.data.own_table.split_columns import with_split_columns
from simloss.data.reading.values import parse_columns, quote
from simloss.data.words import find_column, natural_order, tidy
from simloss.errors import ConfigError, DataError
from simloss.text import listing

MAX_CATEGORIES = 100
_IMPUTED = "imputed with the training part's median"
_STATISTICS = ("sum", "mean", "min", "max", "median", "std")
_DIGITS_AND_A_WORD = r"\W*\d[\d\W]*(?:(?<![-.])[^\W\d]{1,9}[\d\W]*)?"  # as 12 lb or 5 März 24


@dataclass(frozen=True)
class Table:
    dataset: Dataset  # without the features of `texts`
    texts: list[str]
    remarks: list[str]  # what was understood
    note: str  # what weakens the scores


def to_dataset(cells: pd.DataFrame, options: TableOptions) -> Table:
    """The data set in a frame of unparsed cells."""
    roles = _find_roles(cells, options)
    target = roles["target"]
    dropped = {find_column(name, cells): "as asked" for name in options.drop}
    dropped |= dict.fromkeys(cells.attrs.get("row_numbers", []), "row numbers")
    categorical = {find_column(name, cells) for name in options.categorical}
    as_text = {*dropped, *categorical, *cells.attrs.pop("text", [])} - {roles.get("time")}
    as_text |= {roles[role] for role in ("group", "split") if role in roles}
    labels = {name for role, name in roles.items() if role == "text" or name in categorical}
    frame = parse_columns(cells, options, as_text, labels - {roles.get("time")})
    remarks, units = frame.attrs["notes"], frame.attrs.pop("units")
    if footers := _summary_rows(frame):
        remarks.append(f"Skipped the summaries in row {listing(map(str, footers))}.")
    frame = frame.drop(index=footers)
    unit = units.get(target, "")
    targets, classes = read_targets(cells[target], frame[target], unit, options, remarks)
    frame = frame.loc[targets.index]

    columns = []
    # In the order of their names, so that the file's order of columns changes no result.
    for name in sorted(set(frame) - {*dropped, *roles.values()}, key=natural_order):
        if reason := _reason_to_drop(frame[name], forced=name in categorical):
            dropped[name] = reason
        else:
            columns.append(_describe(frame[name], units.get(name, ""), options, remarks))
    if dropped:
        remarks.append(f"Dropped: {listing(f'{name} ({why})' for name, why in dropped.items())}.")
    if not columns and "text" not in roles:
        raise DataError(f"No column besides '{target}' can serve as a feature. {' '.join(remarks)}")
    width = sum(len(column.get("categories", [None])) for column in columns)
    check_cells(len(frame) * width, "With its categories one-hot, the table")
    order = [name for name in frame if name != target]
    schema: Schema = {"target": target, "columns": columns, "order": order}
    schema |= {"match_case": options.match_case, "missing": list(options.missing)}
    dataset = Dataset(
        schemas.features(frame, schema),
        targets.to_numpy(),
        "classification" if classes else "regression",
        classes,
        schema=schema,
    )
    dataset = with_split_columns(dataset, cells, frame, roles, options, remarks)
    dataset, notes = without_leaks(dataset, frame, schema, roles, options)
    if name := roles.get("noisy_target", ""):
        dataset = with_noisy_targets(dataset, cells[name][frame.index], frame[name], options)
        notes.append(f"Training and validation rows have the labels in '{name}'.")
    texts = frame[roles["text"]].fillna("").tolist() if "text" in roles else []
    remarks = [*_summary(dataset, frame, schema, roles.get("text")), *remarks, *notes]
    return Table(dataset, texts, remarks, " ".join(notes))


def _find_roles(cells: pd.DataFrame, options: TableOptions) -> dict[str, str]:
    hint = cells.attrs.get("hint", "")
    roles = {role: find_column(name, cells, hint) for role, name in options.roles.items()}
    if f"{roles['target']}#2" in cells:
        raise DataError(f"Two columns are named '{roles['target']}'. Rename one.")
    uses = [*roles.items(), *(("keep", find_column(name, cells)) for name in options.keep)]
    splitting = [roles.get(role) for role in ("group", "time", "split")]
    uses += [
        ("drop", n) for name in options.drop if (n := find_column(name, cells)) not in splitting
    ]
    taken: dict[str, str] = {}
    for role, name in uses:
        if taken.setdefault(name, role) != role:
            both = f"{options.prefix}{taken[name]} and {options.prefix}{role}"
            raise ConfigError(f"{both} both name '{name}'. Leave it out of one.")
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


def _reason_to_drop(cells: pd.Series, *, forced: bool) -> str | None:
    """Why no model can learn from a column."""
    distinct, is_text = cells.nunique(), cells.dtype.kind not in "fM"
    if distinct == 0:
        return "empty"
    if distinct == 1 and not (is_text and cells.hasnans):
        return "constant"
    if forced or not is_text or distinct <= max(cells.count() / 2, min(cells.count() - 1, 20)):
        return None
    sample = cells.dropna().head(100).astype(object)
    dates = pd.to_datetime(sample, format="mixed", errors="coerce", utc=True)
    if (numeric := sample.str.fullmatch(_DIGITS_AND_A_WORD) | (dates.dt.year > 1900)).mean() > 0.5:
        raise DataError(
            f"{quote(sample, numeric)}, and cannot be read as numbers or dates. Write it in one "
            "unit or as 2024-03-31, or list the column under dataset.drop or dataset.categorical."
        )
    return "text that rarely repeats, like an ID"


def _describe(cells: pd.Series, unit: str, options: TableOptions, remarks: list[str]) -> Column:
    name = str(cells.name)
    if cells.dtype.kind in "fM":
        return {"name": name, "kind": "number" if cells.dtype.kind == "f" else "date", "unit": unit}
    counts = levels(cells, options, remarks)
    common = dict(Counter(counts).most_common(MAX_CATEGORIES))
    if len(common) < len(counts):
        remarks.append(
            f"'{name}' has {len(counts):,} categories; {len(common)} commonest are used."
        )
    return {"name": name, "kind": "one_hot", "categories": [c for c in counts if c in common]}


def _summary(dataset: Dataset, frame: pd.DataFrame, schema: Schema, text: str | None) -> list[str]:
    """The sizes, the target, and how columns and gaps are treated."""
    rows, width = dataset.inputs.shape
    if dataset.classes:
        sizes = zip(dataset.classes, np.bincount(dataset.targets), strict=True)
        goal = f"{len(dataset.classes)} classes: {listing(f'{n} ({size:,})' for n, size in sizes)}"
        if len(dataset.classes) == 2:
            goal += f"; {dataset.classes[1]} is the positive class"
    else:
        goal = f"regression, from {dataset.targets.min():g} to {dataset.targets.max():g}"
    features = f"{width:,} features" + (f" and the text in '{text}'" if text else "")
    kinds: dict[str, list[str]] = {}
    for column in schema["columns"]:
        name, categories = column["name"], column.get("categories")
        if column["kind"] == "date":
            kinds.setdefault("Dates, as days", []).append(name)
        if categories:
            kinds.setdefault("Categories, one-hot", []).append(f"{name} ({len(categories)})")
        if gaps := frame[name].isna().sum():
            fate = "left without a category" if categories else _IMPUTED
            kinds.setdefault(f"Gaps {fate}", []).append(f"{name} ({gaps:,})")
    lines = [f"{kind}: {listing(names)}." for kind, names in kinds.items()]
    return [f"{rows:,} rows, {features}. Target '{schema['target']}', {goal}.", *lines]
