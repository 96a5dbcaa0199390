"""Making a data set of a user's table."""

from collections import Counter

import numpy as np
import pandas as pd

from simloss.data import schema as schemas
from simloss.data.dataset import Column, Dataset, Schema
from simloss.data.limits import check_cells
from simloss.data.own_table.footers import summary_rows
from simloss.data.own_table.labels import guess_task, labels_would_merge, levels, number_classes
from simloss.data.own_table.options import TableOptions
from simloss.data.own_table.remarks import leak_warnings, summary
from simloss.data.own_table.repeats import repeat_warnings
from simloss.data.own_table.split_columns import find_split_columns, with_split_columns
from simloss.data.reading.values import parse_columns
from simloss.data.words import find_column, natural_order
from simloss.errors import ConfigError, DataError
from simloss.text import listing

MIN_ROWS = 10
MAX_CATEGORIES = 100


def to_dataset(cells: pd.DataFrame, options: TableOptions) -> tuple[Dataset, list[str]]:
    """The data set in a frame of unparsed cells, and the remarks that describe it."""
    target = find_column(options.target, cells, cells.attrs.get("hint", ""))
    split_columns = find_split_columns(cells, target, options)
    dropped = {find_column(name, cells): "as asked" for name in options.drop}
    categorical = [find_column(name, cells) for name in options.categorical]
    if target in dropped or f"{target}#2" in cells:
        raise ConfigError(f"The target '{target}' must be one column, and must not be dropped.")
    dropped |= dict.fromkeys(cells.attrs.get("row_numbers", []), "row numbers")
    as_text = {*dropped, *categorical, *split_columns.values(), *cells.attrs.get("text", [])}
    frame = parse_columns(cells, options, as_text - {split_columns.get("time")})
    remarks = list(frame.attrs["notes"])
    frame = _rows_with_targets(frame, target, remarks)
    if labels_would_merge(cells[target][frame.index], frame[target], options, remarks):
        frame[target] = parse_columns(cells[[target]], options, [target])[target]
    task = options.task or guess_task(frame[target], options, remarks)
    classes: list[str] = []
    if task == "classification":
        classes, targets = number_classes(frame[target], options, remarks)
        frame, targets = frame[targets >= 0], targets[targets >= 0]
    else:
        targets = schemas.as_numbers(frame[target])
        if np.ptp(targets) == 0:
            raise DataError(f"The target '{target}' is constant: there is nothing to predict.")

    order = [name for name in frame if name != target]
    columns = []
    # In the order of their names, so that the file's order of columns changes no result.
    for name in sorted(order, key=natural_order):
        if name in dropped or name in split_columns.values():
            continue
        if reason := _reason_to_drop(frame[name], forced=name in categorical):
            dropped[name] = reason
            continue
        columns.append(_describe(frame[name], options, remarks))
        remarks += leak_warnings(frame[name], targets, task, options)
    if dropped:
        remarks.append(f"Dropped: {listing(f'{name} ({why})' for name, why in dropped.items())}.")
    if not columns:
        raise DataError(f"No column besides '{target}' can serve as a feature. {' '.join(remarks)}")
    width = sum(len(column.get("categories", [None])) for column in columns)
    check_cells(len(frame) * width, "With its categories one-hot, the table")
    schema: Schema = {"target": target, "columns": columns, "order": order}
    schema |= {"match_case": options.match_case, "missing": list(options.missing)}
    dataset = Dataset(schemas.features(frame, schema), targets, task, classes, schema=schema)
    dataset = with_split_columns(dataset, frame, split_columns, options, remarks)
    remarks += repeat_warnings(dataset, frame[order], options)
    return dataset, [*summary(dataset, frame, schema), *remarks]


def _rows_with_targets(frame: pd.DataFrame, target: str, remarks: list[str]) -> pd.DataFrame:
    if footers := summary_rows(frame):
        remarks.append(f"Skipped the sums or means in row {listing(map(str, footers))}.")
        frame = frame.drop(index=footers)
    if gaps := frame[target].isna().sum():
        remarks.append(f"Rows left out for want of a target: {gaps:,}.")
        frame = frame[frame[target].notna()]
    if len(frame) < MIN_ROWS:
        raise DataError(
            f"Only {len(frame)} rows have a value for '{target}'; splitting needs {MIN_ROWS}."
        )
    return frame


def _reason_to_drop(cells: pd.Series, *, forced: bool) -> str | None:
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


def _describe(cells: pd.Series, options: TableOptions, remarks: list[str]) -> Column:
    if cells.dtype.kind in "fM":
        return {"name": str(cells.name), "kind": "number" if cells.dtype.kind == "f" else "date"}
    counts = levels(cells, options, remarks)
    common = {name for name, _ in Counter(counts).most_common(MAX_CATEGORIES)}
    if len(common) < len(counts):
        remarks.append(
            f"'{cells.name}' has {len(counts):,} categories; the {len(common)} commonest are used."
        )
    categories = [name for name in counts if name in common]
    return {"name": str(cells.name), "kind": "one_hot", "categories": categories}
