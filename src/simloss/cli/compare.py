"""`simloss compare`: ranks, tests and a CD diagram for any data sets x methods table."""

import argparse
import json
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from simloss.cli.reading_flags import add_reading_flags, reading_options
from simloss.errors import ConfigError, DataError, suggest
from simloss.files import safe_name
from simloss.locations import Locations

if TYPE_CHECKING:
    import pandas as pd

    from simloss.stats.shaping import Scores


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "simloss compare",
        description="Rank and test the methods in a table of scores: wide (a row for each data "
        "set, a column for each method), long (data set, method, score) or from `simloss export`.",
    )
    add = parser.add_argument
    add("file", type=Path)
    add(
        "--json",
        action="store_true",
        help="print one JSON object, and write no files without --out",
    )
    add(
        "--out", type=Path, metavar="DIR", help="for tables and diagram; default: <results>/compare"
    )
    add("--alpha", type=float, default=0.05, help="the tests' level; default: 0.05")
    add("--margin", type=float, help="the largest mean difference that counts as equivalent")
    add("--drop-incomplete", action="store_true", help="leave out, and name, data sets with gaps")
    direction = parser.add_mutually_exclusive_group().add_argument
    direction("--lower-is-better", action="store_true", help="the default for an error or a time")
    direction("--higher-is-better", action="store_true", help="the default otherwise")
    add = parser.add_argument_group("what to read, where the file leaves it open").add_argument
    add("--metric", help="a value of the `metric` column; default: accuracy, else mse")
    add("--where", action="append", default=[], metavar="COLUMN=A,B", help="keep only these rows")
    add(
        "--drop",
        action="append",
        default=[],
        metavar="COLUMN",
        help="leave out a column or a method",
    )
    for role in ("dataset", "method", "score"):
        add(f"--{role}-column", metavar="NAME")
    add_reading_flags(parser)
    return parser


def _read(options: argparse.Namespace) -> "pd.DataFrame":
    from simloss.data.reading import read_table
    from simloss.stats.names import without_deviation
    from simloss.stats.shaping import DATASET_NAMES, check_column, conditions_of, is_export, labels

    named = [name for name in (options.dataset_column, options.method_column) if name]
    frame = read_table(
        options.file,
        expect=named or DATASET_NAMES[:1],
        text=[*named, "dataset", "method", "run", "variant"],
        clean=without_deviation,
        **reading_options(options),
    )
    if is_export(frame):
        frame = frame.assign(condition=conditions_of(frame))
    for condition in options.where:
        column, equals, wanted = condition.partition("=")
        if not equals:
            raise ConfigError(f"--where {condition} must have the form COLUMN=VALUE.")
        values = labels(frame[check_column(frame, column)])
        for value in set(wanted.split(",")) - set(values):
            raise DataError(f"No row has {column}={value}. {suggest(value, set(values))}")
        frame = frame[values.isin(wanted.split(","))]
    return frame


def _shape(frame: "pd.DataFrame", options: argparse.Namespace) -> "Scores":
    from simloss.stats.shaping import shape_scores, unlike_the_others

    dropped = [part for n in options.drop for part in ([n] if n in frame else n.split(","))]
    scores = shape_scores(
        frame.drop(columns=dropped, errors="ignore"),
        dataset=options.dataset_column,
        method=options.method_column,
        score=options.score_column,
        metric=options.metric,
    )
    known = [*frame, *scores.table]
    for name in set(dropped) - set(known):
        raise DataError(f"There is no column or method '{name}' to drop. {suggest(name, known)}")
    scores = replace(scores, table=scores.table.drop(columns=dropped, errors="ignore"))
    scores.notes.extend(frame.attrs.get("notes", []))
    for name in unlike_the_others(scores.table):
        if name in frame:
            _warn(
                scores,
                f"The scale of '{name}' is unlike the other columns'. If it is no method, leave "
                f"it out with --drop {shlex.quote(name)}.",
            )
    return scores


def _higher_is_better(scores: "Scores", options: argparse.Namespace) -> bool:
    from simloss.stats.names import direction

    if options.higher_is_better or options.lower_is_better:
        return bool(options.higher_is_better)
    ask = "Say which with --higher-is-better or --lower-is-better."
    better = direction(scores.metric)
    if better == "both":
        raise ConfigError(f"By its name, more or less of '{scores.metric}' could be better. {ask}")
    name = scores.metric or options.file.name
    if better == "unknown" and (scores.metric or direction(name) == "lower"):
        _warn(scores, f"Higher is taken to be better, but for '{name}' it may be lower. {ask}")
    return better != "lower"


def _warn(scores: "Scores", text: str) -> None:
    scores.notes.append(text)
    print(f"warning: {text}", file=sys.stderr)


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    if not 0 < options.alpha < 1:
        raise ConfigError(f"--alpha={options.alpha} must lie between 0 and 1, such as 0.05.")
    if options.margin is not None and not options.margin > 0:
        raise ConfigError(f"--margin={options.margin} must be above 0, such as 0.01.")
    frame = _read(options)
    import numpy as np

    from simloss.metrics import measure
    from simloss.report.comparison import Comparison
    from simloss.report.formats import to_terminal
    from simloss.report.output import Output
    from simloss.stats.shaping import is_export

    scores = _shape(frame, options)
    higher_is_better = _higher_is_better(scores, options)
    record = measure(scores.metric)
    # Another file's accuracy may be in percent, where the metric's own margin would not fit.
    usual_margin = record.margin if is_export(frame) and not record.relative else None
    table, complete = scores.table, np.isfinite(scores.table).all(axis=1)
    if options.drop_incomplete and not complete.all():
        scores.notes.append(f"Left out for their gaps: {', '.join(table.index[~complete])}.")
        table = table[complete]
    comparison = Comparison.of(
        table,
        safe_name(options.file.stem),
        ", ".join(filter(None, (options.file.name, record.label))),
        higher_is_better=higher_is_better,
        alpha=options.alpha,
        margin=options.margin or usual_margin,
        notes=scores.notes,
    )
    output = Output(options.out or Locations.from_environment().results / "compare")
    if options.out or not options.json:
        for each in comparison.tables():
            output.table(each)
        output.picture(comparison.picture())
    if options.json:
        print(json.dumps(comparison.as_json(), indent=1))
    else:
        print(*map(to_terminal, comparison.tables()), output.listing(), sep="\n\n")
    return 0
