"""A reference folder: all that the report needs, in small text files fit for version control."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path

import numpy as np
import pandas as pd

from simloss.errors import DataError, SimlossError
from simloss.files import atomic_write
from simloss.old_report.descriptions import Description
from simloss.old_report.evidence import Evidence, Facts, Result, digest, score_arrays
from simloss.old_report.sources import embedding_maps, warn_of_stale
from simloss.store.run import Cell, Run
from simloss.store.scores import read_scores, scores_frame, write_scores
from simloss.store.store import Store
from simloss.text import from_spreadsheet_safe, spreadsheet_safe

_CELL = [field.name for field in fields(Cell)]
_LOCAL_PATH = re.compile(r"(?<![\w:/.])(?:~?/|[A-Za-z]:\\)[^\s;,]*[^\s;,.]")


def read_reference(folder: Path) -> Evidence:
    if not (folder / "runs.csv").is_file():
        raise SimlossError(
            f"{folder} is not a reference folder: it has no runs.csv. "
            "`simloss report --write-reference DIR` makes one."
        )
    try:
        return Evidence(_read_results(folder), _read_maps(folder))
    except (KeyError, ValueError, TypeError) as error:
        raise DataError(
            f"A file in {folder} is damaged ({type(error).__name__}: {error}). "
            "Restore the folder from version control."
        ) from error


def merge_into_reference(
    store: Store,
    tables: Sequence[Description],
    folder: Path,
    cache: Path,
    runs: Iterable[Run],
    stale: Callable[[Run], str] = lambda _: "",
) -> tuple[int, int]:
    """Put the runs in place of their cells' old ones, and count those added and left out."""
    exists = (folder / "runs.csv").is_file()
    old = read_reference(folder) if exists else Evidence([])
    results = {result.cell: result for result in old.results}
    scores = _by_cell(read_scores(folder / "scores.csv")) if exists else {}
    reasons, passed_over = [], 0
    for run in runs:
        if _stays_out(run):
            passed_over += 1
            continue
        results[run.cell], scores[run.cell] = _without_paths(digest(run)), scores_frame([run])
        reasons.append(stale(run))
    warn_of_stale(reasons, "the reference")
    ordered = [results[cell] for cell in sorted(results, key=lambda cell: cell.slug)]
    if not ordered:
        raise SimlossError(f"{store.root} has no run for a reference: smoke runs never go there.")
    panels = embedding_maps(ordered, tables, store, cache, {result.key for result in ordered})
    found = {key: old.maps[key] if key in old.maps else panels.get(key) for key in panels}
    maps = {key: points for key, points in found.items() if points is not None}

    frames = [scores[result.cell] for result in ordered if result.scores]
    with atomic_write(folder / "scores.csv") as scratch:
        write_scores(pd.concat(frames) if frames else scores_frame([]), scratch)
    _write_arrays(folder, ordered, maps)
    records = [{"run": r.key, **asdict(r.cell), **asdict(r.facts)} for r in ordered]
    _write(pd.DataFrame(records), folder / "runs.csv")
    return len(reasons), passed_over


def _stays_out(run: Run) -> bool:
    """A run on a user's own files is named by their path, which means nothing elsewhere."""
    return run.cell.budget == "smoke" or bool(_LOCAL_PATH.search(run.cell.variant))


def _without_paths(result: Result) -> Result:
    note = _LOCAL_PATH.sub(lambda path: re.split(r"[/\\]", path[0])[-1], result.facts.note)
    return replace(result, facts=replace(result.facts, note=note))


def _by_cell(scores: pd.DataFrame) -> dict[Cell, pd.DataFrame]:
    return {Cell(*cell): frame for cell, frame in scores.groupby(_CELL, sort=False)}


def _write(frame: pd.DataFrame, path: Path) -> None:
    safe = frame.map(lambda value: spreadsheet_safe(value) if isinstance(value, str) else value)
    with atomic_write(path) as scratch:
        safe.to_csv(scratch, index=False, lineterminator="\n")


def _read(path: Path) -> list[dict[str, str]]:
    frame = pd.read_csv(path, dtype=str, keep_default_na=False)
    return frame.map(from_spreadsheet_safe).to_dict("records")


def _write_arrays(folder: Path, results: list[Result], maps: Mapping[str, np.ndarray]) -> None:
    def spelt(values: np.ndarray) -> str:
        return " ".join(f"{value:.5g}" for value in values)

    curves = {result.key: spelt(result.curve) for result in results if result.curve is not None}
    _write(pd.DataFrame(curves.items(), columns=["run", "held_out"]), folder / "curves.csv")
    points = [[key, *map(spelt, maps[key].T)] for key in sorted(maps)]
    _write(pd.DataFrame(points, columns=["run", "x", "y", "class"]), folder / "tsne.csv")
    studies = {
        result.key: {
            name: {"shape": array.shape, "values": spelt(array.ravel().astype(float))}
            for name, array in sorted(result.study.items())
        }
        for result in results
        if result.study
    }
    with atomic_write(folder / "studies.json") as scratch:
        scratch.write_text(json.dumps(studies, indent=1) + "\n")


def _numbers(text: str) -> np.ndarray:
    return np.array(text.split(), dtype=float)


def _read_results(folder: Path) -> list[Result]:
    scores = _by_cell(read_scores(folder / "scores.csv"))
    curves = {row["run"]: _numbers(row["held_out"]) for row in _read(folder / "curves.csv")}
    studies = json.loads((folder / "studies.json").read_text())
    results = []
    for row in _read(folder / "runs.csv"):
        cell, key = Cell(*(row[name] for name in _CELL)), row["run"]
        facts = Facts(**{n: kind(row[n]) for n, kind in Facts.__annotations__.items() if n in row})
        study = {
            name: _numbers(array["values"]).reshape(array["shape"])
            for name, array in studies.get(key, {}).items()
        }
        records = (
            scores[cell][["split", "repeat", "metric", "value"]].to_dict("records")
            if cell in scores
            else []
        )
        if not (records or study):
            raise ValueError(f"scores.csv has nothing for {cell}")
        results.append(Result(cell, key, facts, score_arrays(records), curves.get(key), study))
    return results


def _read_maps(folder: Path) -> dict[str, np.ndarray]:
    return {
        row["run"]: np.column_stack([_numbers(row[name]) for name in ("x", "y", "class")])
        for row in _read(folder / "tsne.csv")
    }
