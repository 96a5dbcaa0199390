"""`simloss export`: every stored score as CSV on stdout."""

import argparse
import sys
from pathlib import Path

from simloss.locations import Locations
from simloss.store.selection import Selection, select_runs
from simloss.store.store import Store
from simloss.sweep.staleness import Staleness
from simloss.text import counted

_LISTED = 5  # stale runs


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("simloss export", description="Print every score as CSV.")
    parser.add_argument("--results", type=Path, default=Locations.from_environment().results)
    Selection.add_flags(parser)
    flags = parser.parse_args(arguments)
    store, selection = Store(flags.results), Selection.from_flags(flags)
    from simloss.store.scores import scores_frame, write_scores

    runs = list(select_runs(store, selection, arrays=False))
    staleness = Staleness(store)
    stale = [f"  {run.cell}: {why}" for run in runs if (why := staleness.reason(run))]
    if stale:  # before the scores, whose reader may stop early
        lines = stale[:_LISTED] + [f"  and {len(stale) - _LISTED} more"] * (len(stale) > _LISTED)
        heading = f"warning: {counted(len(stale), 'stale run')} of {len(runs)}."
        print(f"{heading} Repeat the sweep to train again:", *lines, sep="\n", file=sys.stderr)
    write_scores(scores_frame(runs), sys.stdout)
    if not runs:
        which = f"with {selection}." if selection else "yet: start with `simloss run`."
        print(f"There are no runs in {store.root} {which}", file=sys.stderr)
    return 0
