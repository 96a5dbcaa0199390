"""What a board's experiment prints when it ends, and the tables and figures that it leaves."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from simloss.leaderboard.board import BASELINE, BOARDS, TABLES, Board, entered
from simloss.leaderboard.page import field_page, placed_page
from simloss.leaderboard.pairing import labelled, pair
from simloss.leaderboard.shipping import read_shipped
from simloss.report.formats import to_terminal, wrapped_lines
from simloss.report.loading import from_cells
from simloss.report.output import sweep_output
from simloss.report.results import Record, cell_of
from simloss.report.sections import Page
from simloss.report.table import Table
from simloss.store.run import Cell
from simloss.sweep.job import Job
from simloss.sweep.staleness import Staleness


def summarise(jobs: Sequence[Job], config_folders: Sequence[Path], tag: str | None = None) -> str:
    """Place the sweep's losses among the shipped ones, or among rivals that were trained here."""
    cells = [job.cell for job in jobs if job.source.task == "classification"]
    if not any(jobs[0].store.path(cell).exists() for cell in cells):
        return "No classifier of this sweep is stored, so there is nothing to place."
    store, asked = jobs[0].store, jobs[0].overrides
    board = next((each for each in BOARDS.values() if f"experiment={each.name}" in asked), TABLES)
    own = entered(board, from_cells(store, [*cells, *_stored_rivals(board, jobs)]))
    paired, notes, lacking = pair(board, own, read_shipped(board))
    results, swept = labelled(board, paired, {}), set(cells)
    trained = [results[key] for key, run in own.records.items() if cell_of(run) in swept]
    newcomers = [run for run in trained if not run["is_rival"]]

    if not newcomers and {run["loss"] for run in trained} >= set(board.losses):
        page = field_page(board, results, "are this sweep's")
        texts = [overview(page)]
    else:
        placed = newcomers or [run for run in trained if run["loss"] != BASELINE] or trained
        page = placed_page(board, results, (run["label"] for run in placed))
        places = [replace(each, items=each.items[:1]) for each in page.sections]
        texts = [overview(replace(page, sections=places), len(places))]
    texts += wrapped_lines(notes)
    if lacking:
        texts.append(
            "The rivals must be trained too. Run this, or name some with loss=gce,sce, and then "
            f"repeat your command:\n  {_rivals_command(jobs, lacking, config_folders)}"
        )
    return "\n\n".join([*texts, sweep_output(store.root, cells, page.items, tag).listing()])


def overview(page: Page, sections: int = 1) -> str:
    """The tables of a page's first sections, and its findings, for the terminal."""
    items = (item for section in page.sections[:sections] for item in section.items)
    tables = (to_terminal(item) for item in items if isinstance(item, Table))
    lead, *findings = wrapped_lines([page.lead, *page.findings])
    return "\n\n".join([lead, *tables, "\n".join(findings)]).strip()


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


def _rivals_command(jobs: Sequence[Job], lacking: list[Record], folders: Sequence[Path]) -> str:
    """The sweep's own command for all the known losses, where they are lacking."""
    places = {(run["dataset"], run["condition"]) for run in lacking}
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for job in jobs:
        if (job.cell.dataset, job.spec.condition.name) in places:
            for key, _, value in (text.partition("=") for text in job.overrides):
                if key.lstrip("+~").partition(".")[0] not in ("loss", "force"):
                    values[key][value] = None
    settings = [f"{key}={','.join(each)}" for key, each in values.items()]
    flags = [word for folder in folders for word in ("--config-dir", str(folder))]
    return shlex.join(["simloss", "run", *settings, *flags])
