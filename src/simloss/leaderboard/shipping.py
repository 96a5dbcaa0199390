"""A board's files, with a line for each run and for each fit, and the runs that go into them."""

import itertools
import json
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from simloss.files import atomic_write
from simloss.leaderboard.board import BASELINE, Board, entered
from simloss.report.loading import warn_of_stale
from simloss.report.results import LEFT_OUT, Record, Results, value_of

SHIPPED = Path(__file__).with_name("shipped")
METRICS = [
    *("accuracy", "balanced_accuracy", "auc", "nll", "brier", "ece"),
    *("nll_scaled", "brier_scaled", "ece_scaled", "accuracy_last"),
]
_CELL = ["condition", "dataset", "loss"]
_NOT_SHIPPED = ("run", "changed", "stale", "setup", "is_rival")


def read_shipped(board: Board) -> Results | None:
    folder = SHIPPED / board.folder
    if not (folder / "runs.csv.gz").is_file():
        return None
    parsed, runs, arrays = cache(value_of), [], {}
    for line in pd.read_csv(folder / "runs.csv.gz", dtype=str, na_filter=False).to_dict("records"):
        run: Record = {str(name): parsed(text) for name, text in line.items() if text}
        run |= {"run": "/".join(run[name] for name in _CELL), "setup": (), "is_rival": True}
        if left_out := run.pop("left_out", None):
            arrays[run["run"]] = {LEFT_OUT + run["metric"]: np.array(left_out)}
        runs.append(run)
    fits = pd.read_csv(folder / "scores.csv.gz")
    fits = fits.assign(
        run=fits[_CELL[0]].str.cat(fits[_CELL[1:]], "/"), repeat=fits.get("repeat", 0)
    )
    scores = fits.drop(columns=_CELL).melt(["run", "split", "repeat"], var_name="metric")
    return Results.of(runs, scores.dropna(), arrays=arrays)


def write_shipped(results: Results, folder: Path) -> None:
    """The same runs give the same bytes."""
    lines = []
    for key, run in results.records.items():
        left_out = results.left_out(key, run["metric"])
        kept = run if left_out is None else run | {"left_out": left_out.round(8).tolist()}
        lines.append({name: _spelt(v) for name, v in kept.items() if name not in _NOT_SHIPPED})
    for name, table in (("runs", pd.DataFrame(lines)), ("scores", scores_by_fit(results))):
        with atomic_write(folder / f"{name}.csv.gz") as scratch, scratch.open("wb") as file:
            undated = {"method": "gzip", "mtime": 0, "filename": ""}
            table.to_csv(file, index=False, lineterminator="\n", compression=undated)


def scores_by_fit(results: Results) -> pd.DataFrame:
    """A line for each split, and for each seed where there are several."""
    fits = results.scores.pivot(index=["run", "split", "repeat"], columns="metric", values="value")
    fits = fits[[name for name in METRICS if name in fits]].reset_index()
    unused = ["run"] if fits["repeat"].any() else ["run", "repeat"]
    return results.runs[["run", *_CELL]].merge(fits, on="run").drop(columns=unused)


def belonging(board: Board, results: Results) -> list[str]:
    """The runs, of any loss, that have the experiment's data, conditions and settings."""
    return [
        key
        for key, run in results.records.items()
        if run["changed"].keys() - {"condition"}  # most runs stop here, which spares Hydra
        and run["dataset"] in board.datasets
        and run["condition"] in board.conditions
        and not board.setup(run)
    ]


def rerun(board: Board, stored: Results) -> Results | None:
    """A store's runs of the board's own losses, where there are enough of them to rank.

    Average ranks need every loss on a data set. A board of one data set can grow loss by loss.
    """
    results = entered(board, stored.only(belonging(board, stored)))
    found = {
        (run["condition"], run["dataset"], run["loss"]): run["run"]
        for run in sorted(results.records.values(), key=lambda run: not run["stale"])
        if run["is_rival"] and (run["diverged"] or not run["failure"])
    }
    places, kept = list(itertools.product(board.conditions, board.datasets)), []
    least = len(board.losses) if len(board.datasets) > 1 else 2
    for place in places:
        runs = [found[*place, loss] for loss in board.losses if (*place, loss) in found]
        kept += runs if (*place, BASELINE) in found and len(runs) >= least else []
    if 0 < len(kept) < (planned := len(places) * len(board.losses)):
        print(f"warning: {board.name} has {len(kept):,} of its {planned:,} runs.", file=sys.stderr)
    warn_of_stale((results[run]["stale"] for run in kept), "this leaderboard")
    return results.only(kept) if kept else None


def _spelt(value: object) -> str:
    """Text stands as it is, unless it would be read back as JSON."""
    is_plain = isinstance(value, str) and value_of(value) == value
    return str(value) if is_plain else json.dumps(value, separators=(",", ":"), ensure_ascii=False)
