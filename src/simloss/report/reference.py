"""A reference folder: all that the report needs of some runs, small enough for version control."""

import gzip
import io
import json
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simloss.errors import DataError, SimlossError
from simloss.files import atomic_write
from simloss.metrics import METRICS
from simloss.report.layout import SEEDS, SPLITS, whatever_its_size
from simloss.report.loading import CURVES
from simloss.report.migration import from_format_1
from simloss.report.results import CELL, FACTS, LEFT_OUT, Arrays, Record, Results, cell_of, value_of
from simloss.store.scores import read_scores, write_scores
from simloss.text import from_spreadsheet_safe, spreadsheet_safe

_TEXT = {"run", *CELL, *(name for name, usual in FACTS.items() if isinstance(usual, str))}
_LOCAL_PATH = re.compile(r"(?<![\w:/.])(?:~?/|[A-Za-z]:\\)[^\s;,]*[^\s;,.]")
_MAP = ("x", "y", "class")


def read_reference(folder: Path) -> Results:
    if not (folder / "runs.csv").is_file():
        raise SimlossError(
            f"{folder} is not a reference folder: it has no runs.csv. "
            "`simloss report --write-reference DIR` makes one."
        )
    try:
        return _read(folder)
    except (KeyError, ValueError, TypeError, IndexError, OSError, EOFError) as error:
        raise DataError(
            f"A file in {folder} is missing or damaged ({type(error).__name__}: {error}). "
            "Restore the folder from version control."
        ) from error


def belongs_in_reference(record: Record) -> bool:
    """A run on a user's own files is named by their path, which means nothing elsewhere."""
    is_result = record["diverged"] or not record["failure"]
    return is_result and record["budget"] != "smoke" and not _LOCAL_PATH.search(record["variant"])


def merged(old: Results, new: Results) -> Results:
    """The new runs take the place of their cells' old ones, and a full run that of reduced ones."""
    slow = {name for name, metric in METRICS.items() if metric.needs_probabilities}
    for run, record in new.records.items():
        for metric in new.fits(run).keys() - (slow - {record["metric"]}):
            new.left_out(run, metric)  # which keeps it in `arrays`
    cells = set(map(cell_of, new.records.values()))
    full = {whatever_its_size(record) for record in new.records.values() if _is_full(record)}
    kept = old.only(
        run
        for run, record in old.records.items()
        if cell_of(record) not in cells
        and (_is_full(record) or whatever_its_size(record) not in full)
    )
    arrays = {
        run: {**old.arrays.get(run, {}), **new.arrays.get(run, {})}
        for run in (*kept.records, *new.records)
    }
    records = [*kept.records.values(), *new.records.values()]
    scores = pd.concat([kept.scores, new.scores])
    return Results.of(records, scores, arrays=arrays, stored=new.stored, cache=new.cache)


def _is_full(record: Record) -> bool:
    is_whole = record["splits"] and not record["changed"].keys() & {SPLITS, SEEDS}
    return bool(is_whole) and record["budget"] == "full" and record["origin"] == "original"


def write_reference(results: Results, folder: Path) -> None:
    """The same runs give the same bytes."""
    records = sorted(results.records.values(), key=lambda record: cell_of(record).slug)
    arrays = {record["run"]: results.arrays.get(record["run"], {}) for record in records}
    cells = pd.DataFrame(records, columns=["run", *CELL, "origin"])
    text = io.StringIO()
    write_scores(cells.merge(results.scores, on="run"), text)
    _write(folder / "scores.csv.gz", gzip.compress(text.getvalue().encode(), mtime=0))
    _write_arrays(folder, arrays, {run for run in arrays if not results.fits(run)})
    settings = sorted({name for each in records for name in each} - {*_TEXT, *FACTS, "changed"})
    _write_csv(folder / "runs.csv", [*map(_spelt, records)], ["run", *CELL, *FACTS, *settings])
    (folder / "scores.csv").unlink(missing_ok=True)  # format 1 did not compress it


def _read(folder: Path) -> Results:
    lines = _read_csv(folder / "runs.csv")
    released = any("splitting" in line for line in lines)
    scores = read_scores(folder / ("scores.csv" if released else "scores.csv.gz"))
    records = from_format_1(lines, scores) if released else [*map(_parsed, lines)]
    results = Results.of(records, scores, arrays=_read_arrays(folder, released))
    for run, record in results.records.items():
        if not (results.fits(run) or results.arrays.get(run) or record["failure"]):
            raise ValueError(f"there are no scores of {cell_of(record)}")
    return results


def _spelt(record: Record) -> dict[str, str]:
    """Text stands as it is, unless it would be read back as JSON. Staleness is the store's."""
    note = _LOCAL_PATH.sub(lambda path: re.split(r"[/\\]", path[0])[-1], record["note"])
    return {
        name: value
        if name in _TEXT or (isinstance(value, str) and value and value_of(value) == value)
        else json.dumps(value, separators=(",", ":"), ensure_ascii=False)
        for name, value in (record | {"note": note, "stale": ""}).items()
    }


def _parsed(line: dict[str, str]) -> Record:
    return {k: v if k in _TEXT else value_of(v) for k, v in line.items() if v or k in _TEXT}


def _write_arrays(folder: Path, arrays: Mapping[str, Arrays], studies: set[str]) -> None:
    def spelt(values: np.ndarray, digits: int = 5) -> str:
        return " ".join(f"{value:.{digits}g}" for value in values.ravel().astype(float))

    curves, maps, left_out, described = [], [], [], {}
    for run, own in arrays.items():
        if run in studies and own:
            described[run] = {
                k: {"shape": own[k].shape, "values": spelt(own[k])} for k in sorted(own)
            }
        if found := {
            name.removeprefix("curve_"): spelt(own[name]) for name in CURVES if name in own
        }:
            curves.append({"run": run, **found})
        if "tsne" in own:
            maps.append({"run": run, **dict(zip(_MAP, map(spelt, own["tsne"].T), strict=True))})
        left_out += [
            {"run": run, "metric": name.removeprefix(LEFT_OUT), "values": spelt(own[name], 8)}
            for name in sorted(own)
            if name.startswith(LEFT_OUT) and own[name].size
        ]
    _write_csv(folder / "curves.csv", curves, ["run", "held_out", "test"])
    _write_csv(folder / "tsne.csv", maps, ["run", *_MAP])
    _write_csv(folder / "left_out.csv", left_out, ["run", "metric", "values"])
    _write(folder / "studies.json", f"{json.dumps(described, indent=1)}\n".encode())


def _read_arrays(folder: Path, released: bool) -> dict[str, Arrays]:
    def numbers(text: str) -> np.ndarray:
        return np.array(text.split(), dtype=float)

    arrays: dict[str, Arrays] = defaultdict(dict)
    for line in _read_csv(folder / "curves.csv"):
        run = line.pop("run")
        arrays[run] |= {f"curve_{part}": numbers(text) for part, text in line.items() if text}
    for line in _read_csv(folder / "tsne.csv"):
        arrays[line["run"]]["tsne"] = np.column_stack([numbers(line[name]) for name in _MAP])
    for run, study in json.loads((folder / "studies.json").read_text()).items():
        arrays[run] |= {k: numbers(v["values"]).reshape(v["shape"]) for k, v in study.items()}
    for line in [] if released else _read_csv(folder / "left_out.csv"):
        arrays[line["run"]][LEFT_OUT + line["metric"]] = numbers(line["values"])
    return dict(arrays)


def _write_csv(path: Path, lines: list[dict[str, str]], columns: list[str]) -> None:
    frame = pd.DataFrame(
        [[spreadsheet_safe(x.get(c, "")) for c in columns] for x in lines], columns=columns
    )
    _write(path, frame.to_csv(index=False, lineterminator="\n").encode())


def _read_csv(path: Path) -> list[Any]:
    frame = pd.read_csv(path, dtype=object, na_filter=False)
    return frame.map(from_spreadsheet_safe).to_dict("records")


def _write(path: Path, content: bytes) -> None:
    with atomic_write(path) as scratch:
        scratch.write_bytes(content)
