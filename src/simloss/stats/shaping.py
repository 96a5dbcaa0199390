"""Anyone's table of scores, wide or long, as data sets x methods."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd
from pandas.api.types import is_numeric_dtype

from simloss.errors import DataError, suggest
from simloss.stats.names import is_no_score, is_summary
from simloss.text import from_spreadsheet_safe

DATASET_NAMES = ("dataset", "datasetname", "datasetid", "data", "problem", "task", "id", "row")
_METHOD_NAMES = (
    "method",
    "algorithm",
    "classifier",
    "classifiername",
    "estimator",
    "model",
    "loss",
)
_SCORE_NAMES = ("value", "score", "result")
_REPETITIONS = ("split", "fold", "repeat", "seed", "trial", "resample", "iteration")
_UNLIKE = 8  # times the usual size
_DATA_SETTING = r"(?:^|;)(dataset\.[^;]*)"
_EXPORT_METHOD = ["model", "loss", "variant", "protocol", "budget"]


@dataclass(frozen=True)
class Scores:
    table: pd.DataFrame  # data sets x methods, with NaN for what is missing
    metric: str  # empty if the file does not say
    notes: list[str]  # what was assumed


def shape_scores(
    frame: pd.DataFrame,
    *,
    dataset: str | None = None,
    method: str | None = None,
    score: str | None = None,
    metric: str | None = None,
) -> Scores:
    """The options name columns, and a value of the `metric` column; the rest is worked out."""
    for name in filter(None, (dataset, method, score)):
        check_column(frame, name)
    notes: list[str] = []
    frame, metric = _one_metric(frame, metric, notes)
    if is_export(frame) and not method:
        frame, dataset, method, score = _from_export(frame, notes), "dataset", "method", "value"
    numbering = frame.attrs.get("row_numbers", [])
    frame = frame.drop(columns=[name for name in numbering if name not in (dataset, method, score)])
    text_columns = [name for name in frame if not is_numeric_dtype(frame[name])]
    dataset = dataset or _find_column(frame, DATASET_NAMES)
    method = method or _find_column(
        [name for name in text_columns if name != dataset], _METHOD_NAMES
    )
    if method is None and len(text_columns) == 2 and frame.shape[1] == 3:
        method = text_columns[0] if dataset == text_columns[1] else text_columns[1]
    dataset = dataset or next((name for name in text_columns if name != method), None)
    if method is None:
        if metric and "metric" not in frame:
            raise DataError(
                "--metric needs a long table, and this one has a column for each method."
            )
        table = _from_wide(frame.drop(columns="metric", errors="ignore"), dataset, notes)
        return Scores(_without_summaries(table, notes), metric or "", notes)
    if dataset is None and not score and labels(frame[method]).is_unique:
        notes.append("Each row is taken for a method, and each column for a data set.")
        table = _from_wide(frame.drop(columns="metric", errors="ignore"), method, notes)
        return Scores(_without_summaries(table.T, notes), metric or "", notes)
    if dataset is None:
        raise DataError("No column names the data sets. Choose one with --dataset-column.")
    if metric and "metric" not in frame:  # then it names a column
        score = check_column(frame, metric)
    score = score or _score_column(frame.drop(columns=[dataset, method]))
    table = _without_summaries(_from_long(frame, dataset, method, score, notes), notes)
    return Scores(table, metric or ("" if _normalised(score) in _SCORE_NAMES else score), notes)


def is_export(frame: pd.DataFrame) -> bool:
    return {"run", "dataset", "metric", "value", *_EXPORT_METHOD} <= set(frame)


def unlike_the_others(table: pd.DataFrame) -> list[str]:
    """The columns on another scale than most, which may describe the data sets."""
    if table.shape[1] < 3:
        return []
    sizes = table.abs().median()
    usual = sizes.median()
    far = (sizes > _UNLIKE * usual) | (sizes < usual / _UNLIKE)
    beyond_shares = (usual <= 1) & (sizes > 2) & ((table.abs() <= 1).all().sum() == len(sizes) - 1)
    return list(table.columns[far | beyond_shares])


def check_column(frame: pd.DataFrame, name: str) -> str:
    if name not in frame:
        raise DataError(f"There is no column '{name}'. {suggest(name, frame.columns)}")
    return name


def labels(column: pd.Series) -> pd.Series:
    """Cells as names: 3.0 is "3", and a gap is empty."""
    return column.map(
        lambda cell: (
            ""
            if pd.isna(cell)
            else from_spreadsheet_safe(f"{cell:.15g}" if isinstance(cell, float) else str(cell))
        )
    )


def _without_summaries(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A method may well be called Mean or Median, so only data sets' names can mark a summary."""
    rows = [name for name in table.index if is_summary(name) or is_no_score(name)]
    columns = [name for name in table if is_no_score(name)]
    if rows or columns:
        notes.append(f"Left out as summaries, sizes or deviations: {', '.join(rows + columns)}.")
    return table.drop(index=rows, columns=columns)


def _normalised(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _find_column(columns: Iterable[str], names: tuple[str, ...]) -> str | None:
    by_name = {_normalised(column): column for column in columns}
    return next((by_name[name] for name in names if name in by_name), None)


def _one_metric(
    frame: pd.DataFrame, metric: str | None, notes: list[str]
) -> tuple[pd.DataFrame, str | None]:
    if "metric" not in frame:
        return frame, metric
    stored = labels(frame["metric"])
    known = list(stored.unique())
    metric = metric or next((name for name in ("accuracy", "mse") if name in known), None)
    if metric is None and len(known) > 1:
        raise DataError(f"The file has several metrics: {', '.join(known)}. Choose with --metric.")
    if (metric := metric or known[0]) not in known:
        raise DataError(f"The file has no metric '{metric}'. {suggest(metric, known)}")
    if name := _find_column(frame, DATASET_NAMES):
        names = labels(frame[name])
        if lacking := sorted(set(names) - set(names[stored == metric])):
            notes.append(f"Left out for having no {metric}: {', '.join(lacking)}.")
    return frame[stored == metric], metric


def _from_export(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A method is named by what varies among model, loss, variant, protocol and budget."""
    parts = frame[_EXPORT_METHOD].apply(labels)
    if len(conditions := conditions_of(frame).unique()) > 1:
        raise DataError(
            f"The runs have several conditions ({', '.join(conditions)}), and methods are compared "
            f"within one. Choose with --where condition={conditions[0]}."
        )
    frame = frame.assign(dataset=_export_datasets(frame))
    parts["variant"] = parts["variant"].str.replace(_DATA_SETTING, "", regex=True)
    varying = [name for name in _EXPORT_METHOD if parts[name].nunique() > 1] or ["loss"]
    methods = [
        " ".join(filter(None, row)).replace(" ;", " ").lstrip(";")
        for row in parts[varying].to_numpy()
    ]
    if "origin" in frame and len(stand_ins := frame.dataset[frame.origin == "stand-in"].unique()):
        notes.append(f"Stand-in data: {', '.join(map(str, stand_ins))}.")
    if reduced := sorted(set(parts.budget) - {"full"}):
        notes.append(f"Reduced budget: {', '.join(reduced)}.")
    return frame.drop(columns="run").assign(method=[name or "default" for name in methods])


def conditions_of(export: pd.DataFrame) -> pd.Series:
    """Each row's condition: "clean", "noise40", or "noise40;condition.noise=0.3"."""
    found = labels(export["variant"]).str.findall(r"(?:^|;)(condition[.=][^;]*)").map(";".join)
    return found.str.removeprefix("condition=").replace("", "clean")


def _export_datasets(export: pd.DataFrame) -> pd.Series:
    """Two files of one name, or two targets in one file, are told apart by their settings."""
    names = labels(export["dataset"])
    settings = labels(export["variant"]).str.findall(_DATA_SETTING).map(", ".join)
    shared_name = settings.groupby(names).transform("nunique") > 1
    return names.mask(shared_name & (settings != ""), names + " (" + settings + ")")


def _score_column(rest: pd.DataFrame) -> str:
    numeric = [
        n
        for n in rest
        if is_numeric_dtype(rest[n]) and _normalised(n) not in (*_REPETITIONS, "run")
    ]
    if found := _find_column(rest, _SCORE_NAMES) or (numeric[0] if len(numeric) == 1 else None):
        return found
    offer = f" The numeric columns are: {', '.join(numeric)}." if numeric else ""
    raise DataError(f"Say which column holds the scores with --score-column.{offer}")


def _check_numeric(frame: pd.DataFrame, names: Iterable[str]) -> None:
    for name in names:
        if not is_numeric_dtype(frame[name]) and frame[name].notna().any():
            raise DataError(
                f"Column '{name}' holds text such as '{frame[name].dropna().iloc[0]}', not scores. "
                "Leave it out with --drop, or if it names the methods, say so with --method-column."
            )


def _filled_labels(frame: pd.DataFrame, column: str) -> pd.Series:
    names = labels(frame[column])
    if (names == "").any():
        raise DataError(f"Column '{column}' is empty in row {names.index[names == ''][0]}.")
    return names


def _from_wide(frame: pd.DataFrame, dataset: str | None, notes: list[str]) -> pd.DataFrame:
    if dataset is None and frame.shape[1] > 2:
        whole = (frame % 1 == 0).all()
        if whole.iloc[0] and frame.iloc[:, 0].is_unique and not whole.iloc[1:].any():
            dataset = frame.columns[0]
            notes.append(f"Column '{dataset}' is taken to number the data sets.")
    if dataset is None:
        notes.append("No column names the data sets, so every column is taken for a method.")
        return frame.set_axis([f"row {number}" for number in frame.index])
    methods = [name for name in frame if name != dataset]
    _check_numeric(frame, methods)
    names = _filled_labels(frame, dataset)
    if names.duplicated().any():
        raise DataError(
            f"Data set '{names[names.duplicated()].iloc[0]}' has two rows. Keep one for each, or "
            "give a long table with a column for the fold."
        )
    return frame[methods].astype(float).set_axis(list(names)).rename(columns=from_spreadsheet_safe)


def _from_long(
    frame: pd.DataFrame, dataset: str, method: str, score: str, notes: list[str]
) -> pd.DataFrame:
    _check_numeric(frame, [score])
    rows, columns = _filled_labels(frame, dataset), _filled_labels(frame, method)
    repetitions = [name for name in frame if _normalised(name) in (*_REPETITIONS, "run")]
    twice = pd.concat([rows, columns, frame[repetitions]], axis=1).duplicated()
    if twice.any():
        raise DataError(
            f"There are two scores of {columns[twice].iloc[0]} on {rows[twice].iloc[0]} (row "
            f"{frame.index[twice][0]}). Keep one, pick rows with --where, or tell them apart "
            "in a column named fold, split, repeat or seed."
        )
    cells = frame[score].astype(float).groupby([rows, columns], sort=False)
    if (sizes := cells.size()).max() > 1:
        counts = f"{sizes.min()} to {sizes.max()}" if sizes.nunique() > 1 else sizes.max()
        notes.append(f"Each cell is the mean of {counts} scores, over {' and '.join(repetitions)}.")
    means = cells.mean().where(cells.count() == sizes)  # a gap is never averaged away
    return means.unstack().reindex(index=rows.unique(), columns=columns.unique())
