"""`simloss leaderboard`: the shipped standings and scores. It never trains."""

import argparse
import sys
from pathlib import Path

from simloss.errors import SimlossError
from simloss.locations import Locations
from simloss.store.store import Store


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "simloss leaderboard",
        description="Print the shipped leaderboards. To place a loss of your own, use "
        "`simloss run experiment=leaderboard loss=NAME`, or experiment=leaderboard_cifar.",
    )
    add, add_output = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("--board", choices=["tables", "cifar"], help="only this one")
    add("--results", type=Path, metavar="DIR", help="read a store's runs of the known losses")
    add_output("--scores", action="store_true", help="print the first board's scores as CSV")
    add_output("--ship", type=Path, metavar="DIR", help="write the store's boards as they ship")
    return parser


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    from simloss.leaderboard import shipping
    from simloss.leaderboard.board import BOARDS
    from simloss.leaderboard.page import field_page
    from simloss.leaderboard.pairing import labelled
    from simloss.leaderboard.summary import overview
    from simloss.report.loading import from_store
    from simloss.sweep.staleness import Staleness

    boards = [BOARDS[options.board]] if options.board else list(BOARDS.values())
    if options.results or options.ship:
        store = Store(options.results or Locations.from_environment().results)
        stored = from_store(store, stale=Staleness(store).reason)
        found = {board: shipping.rerun(board, stored) for board in boards}
        whose = f"are in {store.root}"
    else:
        found = {board: shipping.read_shipped(board) for board in boards}
        whose = "ship with simloss"
    if not (present := {board: results for board, results in found.items() if results}):
        command = f"simloss run experiment={boards[0].name}"
        raise SimlossError(f"Too few of the board's scores {whose}. Train them with `{command}`.")
    for board, results in present.items():
        if options.scores:
            shipping.scores_by_fit(results).to_csv(sys.stdout, index=False, lineterminator="\n")
            break
        if options.ship:
            shipping.write_shipped(results, folder := options.ship / board.folder)
            print(f"Wrote the scores of {len(results.runs):,} runs to {folder}.")
        else:
            page = field_page(board, labelled(board, results, {}), whose)
            print(overview(page.sections[0].items, [page.lead, *page.findings]), end="\n\n")
    return 0
