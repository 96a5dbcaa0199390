"""What a board's experiment prints when it ends, and the tables and figures that it leaves."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from simloss.leaderboard.board import BASELINE, BOARDS, TABLES, Board, entered
from simloss.leaderboard.page import field_page, placed_page
from simloss.leaderboard.pairing import labelled, pair
from simloss.leaderboard.shipping import read_shipped
from simloss.report.formats import to_terminal, wrapped_lines
from simloss.report.loading import from_cells
from simloss.report.output import sweep_output
from simloss.report.results import cell_of
from simloss.report.sections import Item
from simloss.report.table import Table
from simloss.store.run import Cell
from simloss.sweep.job import Job
from simloss.sweep.staleness import Staleness


def summarise(jobs: Sequence[Job], tag: str | None = None) -> str:
    """Place the sweep's losses among the shipped ones, or among rivals that were trained here."""
    cells = [job.cell for job in jobs if job.source.task == "classification"]
    if not any(jobs[0].store.path(cell).exists() for cell in cells):
        return "No classifier of this sweep is stored, so there is nothing to place."
    store, asked = jobs[0].store, jobs[0].overrides
    board = next((each for each in BOARDS.values() if f"experiment={each.name}" in asked), TABLES)
    own = entered(board, from_cells(store, [*cells, *_stored_rivals(board, jobs)]))
    paired, notes = pair(board, own, read_shipped(board))
    results, swept = labelled(board, paired, {}), set(cells)
    trained = [results[key] for key, run in own.records.items() if cell_of(run) in swept]
    newcomers = [run for run in trained if not run["is_rival"]]

    if not newcomers and {run["loss"] for run in trained} >= set(board.losses):
        page = field_page(board, results, "are this sweep's")
        tables = page.sections[0].items
    else:
        placed = newcomers or [run for run in trained if run["loss"] != BASELINE] or trained
        page = placed_page(board, results, (run["label"] for run in placed))
        tables = [section.items[0] for section in page.sections]
    written = sweep_output(store.root, cells, page.items, tag).listing()
    return f"{overview(tables, [*page.findings, page.lead, *notes])}\n\n{written}"


def overview(items: Iterable[Item], sentences: Iterable[str]) -> str:
    """For the terminal."""
    tables = (to_terminal(item) for item in items if isinstance(item, Table))
    return "\n\n".join([*tables, "\n".join(wrapped_lines(filter(None, sentences)))])


def _stored_rivals(board: Board, jobs: Sequence[Job]) -> list[Cell]:
    """The current runs of the board's losses that differ from a job's in the loss alone."""

    def place(cell: Cell, checksum: str) -> tuple[Cell, str]:
        settings = (each for each in cell.variant.split(";") if not each.startswith("loss."))
        return replace(cell, loss="", variant=";".join(settings)), checksum

    places, store = {place(job.cell, job.source.checksum) for job in jobs}, jobs[0].store
    rivals = (run for run in store.runs(arrays=False) if run.cell.loss in board.losses)
    beside = (run for run in rivals if place(run.cell, run.data["checksum"]) in places)
    staleness = Staleness(store)
    return [run.cell for run in beside if not staleness.reason(run)]
