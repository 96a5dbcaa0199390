"""Anyone's table of scores, wide or long, as data sets x methods."""

import shlex
from collections.abc import Iterable

import pandas as pd
from pandas.api.types import is_numeric_dtype

from simloss.data.words import key
from simloss.errors import DataError, check_known, suggest
from simloss.stats.names import is_no_score, summaries, words
from simloss.text import from_spreadsheet_safe

_DATASETS = ["dataset", "datasetname", "datasetid", "data", "problem", "task", "id", "row"]
_METHODS = ["method", "algorithm", "classifier", "classifiername", "estimator", "model", "loss"]
_SCORES = ["value", "score", "result"]
_FOLDS = ["split", "fold", "resample"]
_REPETITIONS = [*_FOLDS, "repeat", "seed", "trial", "iteration", "run"]


def one_metric(frame: pd.DataFrame, asked: str, notes: list[str]) -> tuple[pd.DataFrame, str]:
    """The rows of one metric, and its name, where a column names the metrics."""
    if not (column := _find(frame, ["metric", "measure"])):
        check_known(filter(None, [asked]), frame.columns, "column")
        return frame, asked
    known = list((metrics := _one_spelling(frame[column])).unique())
    metric = asked or (known[0] if len(known) == 1 else _find(known, ["accuracy", "mse"]))
    if metric not in known:
        raise DataError(f"Name one of the file's metrics with --metric. {suggest(metric, known)}")
    names = labels(frame[_find(frame, _DATASETS) or column])
    if lacking := sorted(set(names) - set(names[metrics == metric]) - set(known)):
        notes.append(f"Left out for having no {metric}: {', '.join(lacking)}.")
    return frame[metrics == metric].drop(columns=column), metric


def shape_scores(
    frame: pd.DataFrame, dataset: str, method: str, score: str, notes: list[str]
) -> tuple[pd.DataFrame, str]:
    """The table, with NaN for gaps, and the metric if the column of scores is named for it.

    Columns that are not named are worked out. `notes` gets what was left out or assumed.
    """
    named = [dataset, method, score]
    numbering = set(frame.attrs.get("row_numbers", [])) - set(named)
    frame = frame.drop(columns=list(numbering), errors="ignore")
    texts = [name for name in frame if not is_numeric_dtype(frame[name]) and name not in named]
    dataset, method = dataset or _find(frame, _DATASETS), method or _find(texts, _METHODS)
    others = (name for name in texts if name not in (dataset, method))
    dataset = dataset or next(others, "")
    method = method or (next(others, "") if frame.shape[1] == 3 else "")
    if dataset and method:
        rest = frame.drop(columns=[dataset, method])
        numeric = [n for n in rest if is_numeric_dtype(rest[n]) and words(n) not in _REPETITIONS]
        score = score or _find(rest, _SCORES) or (numeric[0] if len(numeric) == 1 else "")
        if not score:
            raise DataError("Say which column holds the scores with --score-column.")
        frame = frame.assign(**{name: _one_spelling(frame[name]) for name in (dataset, method)})
        table = from_long(frame, dataset, method, score, notes)
    elif score:
        raise DataError(
            f"To take the scores from '{score}', name --dataset-column and --method-column."
        )
    else:
        table = _from_wide(frame, method, notes).T if method else _from_wide(frame, dataset, notes)
    # A method may be called Mean, or `resnet_se`: only a small `_se` is a standard error.
    sizes = table.abs().median()
    small = sizes.index[sizes < sizes.max() / 3]
    columns = [
        n for n in table if is_no_score(n) or (n in small and n.endswith(("_sd", "_se", "_sem")))
    ]
    if (rows := summaries(list(table.index))) or columns:
        notes.append(f"Left out as summaries, sizes or deviations: {', '.join(rows + columns)}.")
    return table.drop(index=rows, columns=columns), "" if _find([score], _SCORES) else score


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


def labels(column: pd.Series) -> pd.Series:
    """Cells as names: 3.0 is "3", and a gap is empty."""
    spelled = column.map(lambda cell: f"{cell:.15g}" if isinstance(cell, float) else str(cell))
    return spelled.mask(column.isna(), "").map(from_spreadsheet_safe)


def _find(columns: Iterable[str], names: list[str]) -> str:
    by_name = {words(column).replace(" ", ""): column for column in columns}
    return next((by_name[name] for name in names if name in by_name), "")


def _numbers(column: pd.Series) -> pd.Series:
    if not is_numeric_dtype(column) and column.notna().any():
        raise DataError(
            f"Column '{column.name}' holds text such as '{column.dropna().iloc[0]}', not scores. "
            "Leave it out with --drop, or if it names the methods, say so with --method-column."
        )
    return column.astype(float)


def _one_spelling(column: pd.Series) -> pd.Series:
    """Names that differ only in how they were typed take the first one's spelling."""
    if ((names := labels(column)) == "").any():
        raise DataError(f"Column '{column.name}' is empty in row {names.index[names == ''][0]}.")
    return names.groupby(names.map({name: key(name) for name in names.unique()})).transform("first")


def _check_distinct(names: pd.DataFrame) -> None:
    if len(twice := names[names.duplicated()]):
        row, values = next(twice.iterrows())
        raise DataError(
            f"Row {row} repeats {', '.join(map(str, values))}. Keep one, pick rows with --where, "
            "or give a long table with a column named fold, split, repeat or seed."
        )


def _from_wide(frame: pd.DataFrame, index: str, notes: list[str]) -> pd.DataFrame:
    """Without an index, a first column that alone holds whole numbers numbers the data sets."""
    table = pd.DataFrame({name: _numbers(frame[name]) for name in frame if name != index})
    whole = list(table.columns[(table % 1 == 0).all()])
    if not index and frame.shape[1] > 2 and whole == [frame.columns[0]]:
        notes.append(f"Column '{whole[0]}' is taken to number the data sets.")
        return _from_wide(frame, whole[0], notes)
    names = _one_spelling(frame[index]) if index else frame.index.map("row {}".format).to_series()
    _check_distinct(names.to_frame())
    return table.set_axis(list(names)).rename(columns=from_spreadsheet_safe)


def from_long(
    frame: pd.DataFrame, dataset: str, method: str, score: str, notes: list[str]
) -> pd.DataFrame:
    rows, columns = labels(frame[dataset]), labels(frame[method])
    repetitions = [name for name in frame if words(name) in _REPETITIONS]
    _check_distinct(pd.concat([rows, columns, frame[repetitions]], axis=1))
    # Folds differ in difficulty, so a method must not gain by lacking one.
    folds = [labels(frame[name]) for name in repetitions if words(name) in _FOLDS]
    methods_in = [columns.groupby(by).transform("nunique") for by in ([rows, *folds], rows)]
    if lacking := ", ".join(rows[~(shared := methods_in[0] == methods_in[1])].unique()):
        notes.append(f"Only the folds that every method has are compared on: {lacking}.")
    cells = _numbers(frame[score])[shared].groupby([rows, columns], sort=False)
    means = cells.mean().where(cells.count() == cells.size())  # a gap is never averaged away
    return means.unstack().reindex(index=rows.unique(), columns=columns.unique())
