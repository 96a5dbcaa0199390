"""`simloss compare`: ranks, tests and a CD diagram for any data sets x methods table."""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd

from simloss.cli.reading_flags import add_reading_flags, reading_options
from simloss.data.reading import read_table
from simloss.errors import ConfigError, check_known
from simloss.files import safe_name
from simloss.locations import Locations
from simloss.metrics import MEASURES, measure
from simloss.stats import shaping
from simloss.stats.exports import conditions_of, from_export, is_export
from simloss.stats.names import higher_is_better, is_summary, without_deviation


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "simloss compare",
        description="Rank and test the methods in a table of scores: wide (a row for each data "
        "set, a column for each method), long (data set, method, score) or from `simloss export`.",
    )
    add = parser.add_argument
    add("file", type=Path)
    add("--json", action="store_true", help="print one JSON object; files then need --out")
    add("--out", type=Path, metavar="DIR", help="for files; default: <results>/compare")
    add("--alpha", type=float, default=0.05, help="the tests' level; default: 0.05")
    add("--margin", type=float, help="the largest mean difference that counts as equivalent")
    add("--drop-incomplete", action="store_true", help="leave out, and name, data sets with gaps")
    direction = parser.add_mutually_exclusive_group().add_argument
    direction("--lower-is-better", action="store_true", help="the default for an error or a time")
    direction("--higher-is-better", action="store_true", help="the default for plain scores")
    add = parser.add_argument_group("what to read, where the file leaves it open").add_argument
    add("--metric", default="", help="a value of the `metric` column; default: accuracy, else mse")
    add("--where", action="append", default=[], metavar="COLUMN=A,B", help="keep only these rows")
    add("--drop", action="append", default=[], metavar="NAME", help="a column, method or data set")
    add("--any-scale", action="store_true", help="allow methods whose scores differ tenfold")
    for role in ("dataset", "method", "score"):
        add(f"--{role}-column", default="", metavar="NAME")
    add_reading_flags(parser)
    return parser


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    if not 0 < options.alpha < 1 or not (options.margin is None or options.margin > 0):
        raise ConfigError("--alpha must lie between 0 and 1, and --margin above 0.")
    frame = _read(options)
    from simloss.report.comparison import Comparison
    from simloss.report.formats import to_terminal
    from simloss.report.output import Output

    notes, exported = list(frame.attrs["notes"]), is_export(frame)
    scores, metric = _shape(frame, options, notes)
    if not (exported or options.any_scale):
        shaping.check_scales(scores)
    record = measure(metric)
    # Another file's accuracy may be in percent, where the metric's own margin would not fit.
    has_margin = exported and metric in MEASURES and not record.relative
    comparison = Comparison(
        scores,
        safe_name(options.file.stem),
        ", ".join(filter(None, (options.file.name, record.label))),
        higher_is_better=_direction(frame, scores, metric, options),
        alpha=options.alpha,
        margin=options.margin or (record.margin if has_margin else None),
        notes=notes,
    )
    output = Output(options.out or Locations.from_environment().results / "compare")
    if options.out or not options.json:
        output.write(*comparison.tables(), comparison.picture())
    if options.json:
        print(json.dumps(comparison.as_json(), indent=1))
    else:
        print(*map(to_terminal, comparison.tables()), output.listing(), sep="\n\n")
    return 0


def _read(options: argparse.Namespace) -> pd.DataFrame:
    named = [name for name in (options.dataset_column, options.method_column) if name]
    text, expect = [*named, "dataset", "method", "run", "variant"], named or ["dataset"]
    reading = reading_options(options)
    frame = read_table(options.file, expect=expect, text=text, clean=without_deviation, **reading)
    if is_export(frame):
        frame = frame.assign(condition=conditions_of(frame))
    for column, _, wanted in (condition.partition("=") for condition in options.where):
        check_known([column], frame.columns, "column")
        values = shaping.labels(frame[column])
        check_known(wanted.split(","), set(values), f"value of {column}")
        frame = frame[values.isin(wanted.split(","))]
    return frame


def _shape(
    frame: pd.DataFrame, options: argparse.Namespace, notes: list[str]
) -> tuple[pd.DataFrame, str]:
    """Data sets x methods, and the metric's name if the file has it."""
    dropped = [part for n in options.drop for part in ([n] if n in frame else n.split(","))]
    kept = frame.drop(columns=dropped, errors="ignore")
    long, metric = shaping.one_metric(kept, options.metric, notes)
    dataset, method, score = options.dataset_column, options.method_column, options.score_column
    check_known(filter(None, (dataset, method, score)), long.columns, "column")
    as_exported = not method and dataset in ("", "dataset") and score in ("", "value")
    if is_export(kept) and as_exported:  # its names need no guessing
        table = shaping.from_long(from_export(long, notes), "dataset", "method", "value", notes)
    else:
        score = score or (metric if metric in long else "")
        table, named = shaping.shape_scores(long, dataset, method, score, notes)
        metric = metric or named
    check_known(dropped, [*frame, *table, *table.index], "column, method or data set")
    table = table.drop(index=dropped, columns=dropped, errors="ignore")
    if options.drop_incomplete and not (complete := np.isfinite(table).all(axis=1)).all():
        notes.append(f"Left out for their gaps: {', '.join(table.index[~complete])}.")
        table = table[complete]
    return table, metric


def _direction(
    frame: pd.DataFrame, scores: pd.DataFrame, metric: str, options: argparse.Namespace
) -> bool:
    if options.higher_is_better or options.lower_is_better:
        return bool(options.higher_is_better)
    if is_export(frame) and metric not in MEASURES:  # a user's own, whatever its name
        raise ConfigError(f"For {metric}, add --higher-is-better or --lower-is-better.")
    cells = frame.select_dtypes(exclude="number").stack().dropna().astype(str).unique()
    around = [frame.attrs.get(part, "") for part in ("title", "footer", "sheet")]
    # A column of methods may be called "loss", and a last row "Avg. rank".
    kept = [*scores, *scores.index]
    names = [name for name in frame if name.casefold() != "loss"]
    texts = [text for text in (*names, *cells) if text in kept or not is_summary(text)]
    units = frame.attrs["units"].values()
    return higher_is_better(metric, [*around, options.file.stem, *units, *texts])
