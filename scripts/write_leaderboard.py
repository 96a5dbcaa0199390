"""Write the shipped boards' tables into their page of the manual."""

from dataclasses import replace
from pathlib import Path

from simloss.leaderboard.board import BOARDS
from simloss.leaderboard.page import field_page
from simloss.leaderboard.shipping import read_shipped
from simloss.report.formats import to_markdown
from simloss.report.table import Table

PAGE = Path(__file__).parents[1] / "docs" / "leaderboard.md"
START, END = "<!-- scripts/write_leaderboard.py writes from here -->\n", "<!-- to here -->\n"


def results() -> str:
    """Without their captions, since the page gives the method."""
    shipped = {board: read_shipped(board) for board in BOARDS.values()}
    overviews = [field_page(board, runs).sections[0] for board, runs in shipped.items() if runs]
    tables = [item for each in overviews for item in each.items if isinstance(item, Table)]
    return (
        "".join(f"\n{to_markdown(replace(each, caption='')).strip()}\n" for each in tables) + "\n"
    )


if __name__ == "__main__":
    before, _, rest = PAGE.read_text("utf-8").partition(START)
    PAGE.write_text(before + START + results() + END + rest.partition(END)[2], "utf-8")
