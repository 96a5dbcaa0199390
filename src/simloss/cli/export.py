"""`simloss export`: every stored score as CSV on stdout."""

import argparse
import sys
from pathlib import Path

from simloss.locations import Locations
from simloss.store.store import Store


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("simloss export", description="Print every score as CSV.")
    parser.add_argument("--results", type=Path, default=Locations.from_environment().results)
    store = Store(parser.parse_args(arguments).results)
    from simloss.store.scores import scores_frame, write_scores

    scores = scores_frame(store.runs(arrays=False))
    write_scores(scores, sys.stdout)
    if scores.empty:
        print(f"There are no runs in {store.root} yet: start with `simloss run`.", file=sys.stderr)
    return 0
