"""`simloss leaderboard`: the shipped standings and scores. It never trains."""

import argparse
import sys
import textwrap
from pathlib import Path

from simloss.locations import Locations
from simloss.store.store import Store


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "simloss leaderboard",
        description="Print the shipped leaderboard. To place a loss of your own, use "
        "`simloss run experiment=leaderboard loss=NAME`.",
    )
    parser.add_argument(
        "--results", type=Path, metavar="DIR", help="read a store's rerun of the whole field"
    )
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--scores", action="store_true", help="print each split's scores as CSV")
    output.add_argument(
        "--ship",
        type=Path,
        metavar="DIR",
        help="write the store's rerun in the shipped form, as to src/simloss/leaderboard/shipped",
    )
    return parser


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    from simloss.leaderboard import page
    from simloss.leaderboard.board import read_board, write_board
    from simloss.leaderboard.experiment import field_board
    from simloss.leaderboard.standings import standings
    from simloss.old_report.formats import to_terminal

    if options.results or options.ship:
        board = field_board(Store(options.results or Locations.from_environment().results))
    else:
        board = read_board()
    if options.ship:
        write_board(board, options.ship)
        print(f"Wrote the scores of {len(board.runs):,} runs to {options.ship}.")
    elif options.scores:
        board.scores.to_csv(sys.stdout, index=False, lineterminator="\n")
    else:
        table = standings(board)
        texts = [
            textwrap.fill(text, 100) for text in (page.introduction(table), *page.findings(table))
        ]
        print(texts[0], *map(to_terminal, page.overview_tables(table)), *texts[1:], sep="\n\n")
    return 0
