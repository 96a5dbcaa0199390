"""`simloss predict`: apply a kept model to a new file."""

import argparse
import csv
import sys
from pathlib import Path

from simloss.cli.reading_flags import add_reading_flags, reading_options
from simloss.locations import import_paths, make_importable
from simloss.text import spreadsheet_safe

_CELL = ("dataset", "model", "loss", "protocol", "budget")


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "simloss predict",
        description="Print a prediction for each row of a file, as CSV. "
        "The model is one that a run kept with keep_model=true.",
    )
    parser.add_argument("file", type=Path, help="a table with the columns that were trained on")
    add = parser.add_argument_group("which model, where several were kept").add_argument
    add("--run", help="a run's key, or its result file")
    for name in _CELL:
        add(f"--{name}")
    add("--results", type=Path, help="the results folder")
    add("--config-dir", type=Path, action="append", default=[], help="where your encoder is")
    add_reading_flags(parser)
    options = parser.parse_args(arguments)
    from simloss.kept import load_model

    cell = {name: getattr(options, name) for name in _CELL if getattr(options, name)}
    model = load_model(options.run, results=options.results, **cell)
    make_importable(import_paths(options.config_dir))
    predictions = model.predict(options.file, **reading_options(options))
    rows = ([spreadsheet_safe(str(value))] for value in predictions)
    csv.writer(sys.stdout, lineterminator="\n").writerows([["prediction"], *rows])
    return 0
