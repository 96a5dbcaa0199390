"""Stored scores as one long table, and that table as CSV."""

from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

import pandas as pd

from simloss.store.run import Run
from simloss.text import from_spreadsheet_safe, spreadsheet_safe

_RUN_COLUMNS = ["run", "dataset", "model", "loss", "variant", "protocol", "budget", "origin"]
COLUMNS = [*_RUN_COLUMNS, "split", "repeat", "metric", "value"]


def scores_frame(runs: Iterable[Run]) -> pd.DataFrame:
    rows = [
        {"run": run.key, **vars(run.cell), "origin": run.data["origin"], **score}
        for run in runs
        for score in run.scores
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def write_scores(scores: pd.DataFrame, file: Path | TextIO) -> None:
    texts = {name: scores[name].map(spreadsheet_safe) for name in [*_RUN_COLUMNS, "metric"]}
    scores.assign(**texts)[COLUMNS].to_csv(file, index=False, lineterminator="\n")


def read_scores(file: Path | TextIO) -> pd.DataFrame:
    table = pd.read_csv(file, dtype=str, na_filter=False)  # a data set may be called "NA"
    texts = {name: table[name].map(from_spreadsheet_safe) for name in [*_RUN_COLUMNS, "metric"]}
    values = table["value"].map(lambda text: float(text or "nan")).astype(float)
    return table.assign(**texts, value=values).astype({"split": int, "repeat": int})
