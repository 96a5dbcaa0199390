"""What a board's experiment prints when it ends, and the tables and figures that it leaves."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from simloss.leaderboard.board import BASELINE, BOARDS, TABLES, Board, entered, place_of
from simloss.leaderboard.page import field_page, placings
from simloss.leaderboard.pairing import labelled, pair
from simloss.leaderboard.shipping import read_shipped
from simloss.report.folders import sweep_output
from simloss.report.formats import to_terminal, wrapped_lines
from simloss.report.loading import from_store
from simloss.report.results import Record, Results, cell_of, changed
from simloss.report.sections import Page
from simloss.report.table import Table
from simloss.report.verdicts import interval_note
from simloss.store.run import Cell
from simloss.sweep.job import Job
from simloss.sweep.staleness import Staleness


def summarise(jobs: Sequence[Job], config_folders: Sequence[Path], tag: str | None = None) -> str:
    """Place the sweep's losses among the shipped ones, or among rivals that were trained here."""
    classifiers = [job for job in jobs if job.source.task == "classification"]
    if not any(job.store.path(job.cell).exists() for job in classifiers):
        return "No classifier of this sweep is stored, so there is nothing to place."
    asked = jobs[0].overrides
    board = next((each for each in BOARDS.values() if f"experiment={each.name}" in asked), TABLES)
    own, shipped = _stored(board, classifiers, with_rivals=False), read_shipped(board)
    pairing = pair(board, own, shipped)
    if pairing.lacking:
        pairing = pair(board, _stored(board, classifiers, with_rivals=True), shipped)
    results = labelled(board, pairing.results, {})
    trained = [run for run in results.records.values() if run["run"] in own.records]
    placed = [run for run in trained if not run["is_rival"]]

    if not placed and {run["loss"] for run in trained} >= set(board.losses):
        page = field_page(board, results, "are this sweep's")
        items, texts = page.items, [overview(page)]
    else:
        placed = placed or [run for run in trained if run["loss"] != BASELINE] or trained
        items, texts = [], []
        for each in placings(board, results, dict.fromkeys(run["label"] for run in placed)):
            items += each.section.items
            verdicts = [verdict.sentence for verdict in each.verdicts]
            verdicts += [interval_note(each.verdicts)] if verdicts else []
            texts += [to_terminal(each.table), _lines(each.places), _lines(verdicts)]
    texts.append(_lines(pairing.notes))
    if pairing.lacking:
        texts.append(
            "The rivals must be trained too. Run this, or name some with loss=gce,sce, and then "
            f"repeat your command:\n  {_rivals_command(jobs, pairing.lacking, config_folders)}"
        )
    output = sweep_output(jobs[0].store.root, [job.cell for job in jobs], items, tag)
    return "\n\n".join(filter(None, [*texts, output.listing()]))


def overview(page: Page) -> str:
    """A board's tables over all conditions, for the terminal. They share one caption."""
    first, *rest = (item for item in page.sections[0].items if isinstance(item, Table))
    tables = [first, *(replace(table, caption="") for table in rest)]
    return "\n\n".join([_lines([page.lead]), *map(to_terminal, tables), _lines(page.findings)])


def _lines(sentences: Iterable[str]) -> str:
    return "\n".join(wrapped_lines(sentences))


def _stored(board: Board, jobs: Sequence[Job], *, with_rivals: bool) -> Results:
    """The jobs' runs, their losses' failures beside them, and current rivals of other sweeps."""
    store, cells = jobs[0].store, dict.fromkeys(job.cell for job in jobs)
    losses, datasets = {cell.loss for cell in cells}, {cell.dataset for cell in cells}
    others = []
    if with_rivals:
        staleness = Staleness(store)
        stored = (run for run in store.runs(arrays=False) if run.cell.dataset in datasets)
        rivals = (run for run in stored if run.cell.loss in board.losses and run.cell not in cells)
        others = [run.cell for run in rivals if not staleness.reason(run)]
    failures = [each for each in store.failures() if Cell(**each["cell"]).loss in losses]
    runs = filter(None, map(store.get, [*cells, *others]))
    results = entered(board, from_store(store, runs, failures))
    own = [run for run in results.records.values() if cell_of(run) in cells]
    checksums = {place_of(run): run["checksum"] for run in own}
    variants = {(run["loss"], changed(run, "loss")) for run in own}

    def belongs(run: Record) -> bool:
        if cell_of(run) in cells:
            return True
        if run["failure"]:
            return place_of(run) in checksums and (run["loss"], changed(run, "loss")) in variants
        return run["is_rival"] and checksums.get(place_of(run)) == run["checksum"]

    return results.only(key for key, run in results.records.items() if belongs(run))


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
