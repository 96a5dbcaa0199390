"""`simloss export`: every stored score as CSV on stdout."""

import argparse
import sys
from pathlib import Path

from simloss.locations import Locations
from simloss.report.loading import warn_of_stale
from simloss.store.scores import scores_frame, write_scores
from simloss.store.selection import Selection
from simloss.store.store import Store
from simloss.sweep.staleness import Staleness


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("simloss export", description="Print every score as CSV.")
    parser.add_argument("--results", type=Path, default=Locations.from_environment().results)
    Selection.add_flags(parser)
    flags = parser.parse_args(arguments)
    store, selection = Store(flags.results), Selection.from_flags(flags)
    cells, staleness = selection.cells(store) if selection else None, Staleness(store)
    runs = [run for run in store.runs(arrays=False) if cells is None or run.cell in cells]
    warn_of_stale((f"{x.cell}: {why}" for x in runs if (why := staleness.reason(x))), "the export")
    write_scores(scores_frame(runs), sys.stdout)
    if not runs:
        which = f"with {selection}." if selection else "yet: start with `simloss run`."
        print(f"There are no runs in {store.root} {which}", file=sys.stderr)
    return 0
