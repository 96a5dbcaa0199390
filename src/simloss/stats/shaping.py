"""Anyone's table of scores, wide or long, as data sets x methods."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd
from pandas.api.types import is_numeric_dtype

from simloss.data.words import key
from simloss.errors import DataError, suggest
from simloss.stats.exports import from_export, is_export
from simloss.stats.names import is_no_score, summaries, words
from simloss.text import from_spreadsheet_safe

_DATASETS = ["dataset", "datasetname", "datasetid", "data", "problem", "task", "id", "row"]
_METHODS = ["method", "algorithm", "classifier", "classifiername", "estimator", "model", "loss"]
_SCORES = ["value", "score", "result"]
_FOLDS = ["split", "fold", "resample"]
_REPETITIONS = [*_FOLDS, "repeat", "seed", "trial", "iteration", "run"]
_DEVIATIONS = ("_sd", "_se", "_sem")


@dataclass(frozen=True)
class Scores:
    table: pd.DataFrame  # data sets x methods, with NaN for what is missing
    metric: str  # empty if the file does not say
    notes: list[str]  # what was left out or assumed


def shape_scores(
    frame: pd.DataFrame,
    *,
    dataset: str | None = None,
    method: str | None = None,
    score: str | None = None,
    metric: str | None = None,
) -> Scores:
    """The options name columns, and a value of the `metric` column; the rest is worked out."""
    named = [check_column(frame, name) for name in (dataset, method, score) if name]
    notes: list[str] = []
    exported = is_export(frame) and not method
    if column := _find_column(frame, ["metric", "measure"]):
        frame, metric = _one_metric(frame, column, metric, notes)
    elif metric:
        score = check_column(frame, metric)
    if exported:
        table = _from_long(from_export(frame, notes), "dataset", "method", "value", notes)
        return Scores(table, metric or "", notes)
    frame = frame.drop(columns=list(set(frame.attrs.get("row_numbers", [])) - set(named)))
    texts = [name for name in frame if not is_numeric_dtype(frame[name]) and name not in named]
    dataset = dataset or _find_column(frame, _DATASETS)
    method = method or _find_column(texts, _METHODS)
    texts = [name for name in texts if name not in (dataset, method)]
    dataset = dataset or (texts.pop(0) if texts else None)
    method = method or (texts[0] if texts and frame.shape[1] == 3 else None)
    if dataset and method:
        score = score or _score_column(frame.drop(columns=[dataset, method]))
        frame = frame.assign(**{name: _one_spelling(frame, name) for name in (dataset, method)})
        table = _from_long(frame, dataset, method, score, notes)
        metric = metric or ("" if _find_column([score], _SCORES) else score)
    elif score:
        raise DataError(
            f"To take the scores from '{score}', name --dataset-column and --method-column."
        )
    elif method:
        notes.append("Each row is taken for a method, and each column for a data set.")
        table = _from_wide(frame, method, notes).T
    else:
        table = _from_wide(frame, dataset, notes)
    return Scores(_without_summaries(table, notes), metric or "", notes)


def check_scales(table: pd.DataFrame) -> None:
    """Refuse percentages beside shares, and a column of sizes beside either."""
    sizes = table.abs().median()
    for top in (1, 100):
        inside = sizes[(table.abs().max() <= top) & (sizes > 0)]
        for name in sizes.index[sizes > max(top, 10 * inside.max())] if len(inside) else ():
            raise DataError(
                f"'{name}' is on another scale than '{inside.idxmax()}'. Write all scores in one "
                f"unit, add --drop {shlex.quote(name)} if it is no method, or add --any-scale."
            )


def check_column(frame: pd.DataFrame, name: str) -> str:
    if name not in frame:
        raise DataError(f"There is no column '{name}'. {suggest(name, frame.columns)}")
    return name


def labels(column: pd.Series) -> pd.Series:
    """Cells as names: 3.0 is "3", and a gap is empty."""
    spelled = column.map(lambda cell: f"{cell:.15g}" if isinstance(cell, float) else str(cell))
    return spelled.mask(column.isna(), "").map(from_spreadsheet_safe)


def _find_column(columns: Iterable[str], names: list[str]) -> str | None:
    by_name = {words(column).replace(" ", ""): column for column in columns}
    return next((by_name[name] for name in names if name in by_name), None)


def _one_metric(
    frame: pd.DataFrame, column: str, asked: str | None, notes: list[str]
) -> tuple[pd.DataFrame, str]:
    stored = _one_spelling(frame, column)
    known = list(stored.unique())
    usual = known[0] if len(known) == 1 else _find_column(known, ["accuracy", "mse"])
    if (metric := asked or usual) is None:
        raise DataError(f"The file has several metrics: {', '.join(known)}. Choose with --metric.")
    if metric not in known:
        raise DataError(f"The file has no metric '{metric}'. {suggest(metric, known)}")
    if name := _find_column(frame, _DATASETS):
        names = labels(frame[name])
        if lacking := sorted(set(names) - set(names[stored == metric])):
            notes.append(f"Left out for having no {metric}: {', '.join(lacking)}.")
    return frame[stored == metric].drop(columns=column), metric


def _score_column(rest: pd.DataFrame) -> str:
    numeric = [n for n in rest if is_numeric_dtype(rest[n]) and words(n) not in _REPETITIONS]
    if found := _find_column(rest, _SCORES) or (numeric[0] if len(numeric) == 1 else None):
        return found
    offer = f" The numeric columns are: {', '.join(numeric)}." if numeric else ""
    raise DataError(f"Say which column holds the scores with --score-column.{offer}")


def _numbers(column: pd.Series) -> pd.Series:
    if not is_numeric_dtype(column) and column.notna().any():
        raise DataError(
            f"Column '{column.name}' holds text such as '{column.dropna().iloc[0]}', not scores. "
            "Leave it out with --drop, or if it names the methods, say so with --method-column."
        )
    return column.astype(float)


def _filled_labels(frame: pd.DataFrame, column: str) -> pd.Series:
    names = labels(frame[column])
    if (names == "").any():
        raise DataError(f"Column '{column}' is empty in row {names.index[names == ''][0]}.")
    return names


def _one_spelling(frame: pd.DataFrame, column: str) -> pd.Series:
    """Names that differ only in how they were typed take the first one's spelling."""
    names = _filled_labels(frame, column)
    return names.groupby(names.map({name: key(name) for name in names.unique()})).transform("first")


def _from_wide(frame: pd.DataFrame, index: str | None, notes: list[str]) -> pd.DataFrame:
    texts = frame.drop(columns=index or []).select_dtypes(exclude="number")
    if remarks := [name for name in texts if not labels(texts[name]).str.contains(r"\d").any()]:
        notes.append(f"Left out for holding no numbers: {', '.join(remarks)}.")
    table = pd.DataFrame({n: _numbers(frame[n]) for n in frame if n not in (index, *remarks)})
    if index is None:
        whole = (table % 1 == 0).all()
        if len(whole) > 2 and whole.iloc[0] and not whole.iloc[1:].any():
            notes.append(f"Column '{whole.index[0]}' is taken to number the data sets.")
            return _from_wide(frame, whole.index[0], notes)
        notes.append("No column names the data sets, so every column is taken for a method.")
        return table.rename(index="row {}".format)
    names = _filled_labels(frame, index)
    if names.duplicated().any():
        raise DataError(
            f"'{names[names.duplicated()].iloc[0]}' has two rows. Keep one for each, or give a "
            "long table with columns for the data set, the method and the fold."
        )
    return table.set_axis(list(names)).rename(columns=from_spreadsheet_safe)


def _from_long(
    frame: pd.DataFrame, dataset: str, method: str, score: str, notes: list[str]
) -> pd.DataFrame:
    rows, columns = _filled_labels(frame, dataset), _filled_labels(frame, method)
    repetitions = [name for name in frame if words(name) in _REPETITIONS]
    twice = pd.concat([rows, columns, frame[repetitions]], axis=1).duplicated()
    if twice.any():
        raise DataError(
            f"There are two scores of {columns[twice].iloc[0]} on {rows[twice].iloc[0]} (row "
            f"{frame.index[twice][0]}). Keep one, pick rows with --where, or tell them apart "
            "in a column named fold, split, repeat or seed."
        )
    # Folds differ in difficulty, so a method must not gain by lacking one.
    folds = [labels(frame[name]) for name in repetitions if words(name) in _FOLDS]
    methods_in = [columns.groupby(by).transform("nunique") for by in ([rows, *folds], rows)]
    if not (shared := methods_in[0] == methods_in[1]).all():
        lacking = ", ".join(rows[~shared].unique())
        notes.append(f"Only the folds that every method has are compared on: {lacking}.")
    cells = _numbers(frame[score])[shared].groupby([rows, columns], sort=False)
    if (sizes := cells.size()).max() > 1:
        counts = f"{sizes.min()} to {sizes.max()}" if sizes.nunique() > 1 else sizes.max()
        notes.append(f"Each cell is the mean of {counts} scores, over {' and '.join(repetitions)}.")
    means = cells.mean().where(cells.count() == sizes)  # a gap is never averaged away
    return means.unstack().reindex(index=rows.unique(), columns=columns.unique())


def _without_summaries(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A method may be called Mean, or `resnet_se`: only a small `_se` is a standard error."""
    sizes = table.abs().median()
    small = sizes.index[sizes < sizes.max() / 3]
    columns = [n for n in table if is_no_score(n) or (n in small and n.endswith(_DEVIATIONS))]
    if (rows := summaries(list(table.index))) or columns:
        notes.append(f"Left out as summaries, sizes or deviations: {', '.join(rows + columns)}.")
    return table.drop(index=rows, columns=columns)
