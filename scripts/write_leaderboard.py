"""Write the shipped leaderboard's results into its page of the manual."""

import textwrap
from pathlib import Path

from simloss.leaderboard import page
from simloss.leaderboard.board import read_board
from simloss.leaderboard.standings import standings
from simloss.old_report.formats import to_markdown

PAGE = Path(__file__).parents[1] / "docs" / "leaderboard.md"
START, END = "<!-- scripts/write_leaderboard.py writes from here -->\n", "<!-- to here -->\n"


def results() -> str:
    board = read_board()
    table = standings(board)
    hardware = ", ".join(board.runs["hardware"].unique())
    opening = [f"{len(board.runs):,} runs on {hardware} are shipped.", *page.findings(table)]
    paragraph = textwrap.fill(" ".join(opening), 120, break_on_hyphens=False)
    parts = [paragraph, *map(to_markdown, page.overview_tables(table))]
    return "".join(f"\n{part.strip()}\n" for part in parts) + "\n"


if __name__ == "__main__":
    before, _, rest = PAGE.read_text("utf-8").partition(START)
    PAGE.write_text(before + START + results() + END + rest.partition(END)[2], "utf-8")
