"""What `experiment=leaderboard` prints when it ends, and the tables and figures that it leaves."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from simloss.leaderboard import page
from simloss.leaderboard.board import board_of, read_board
from simloss.leaderboard.field import BASELINE, FIELD
from simloss.leaderboard.pairing import Pairing, pair, pairing_notes
from simloss.leaderboard.placing import newcomers, placings
from simloss.leaderboard.standings import standings
from simloss.old_report.figures.style import Picture
from simloss.old_report.folders import sweep_output
from simloss.old_report.formats import to_terminal, wrapped_lines
from simloss.old_report.sources import current_runs
from simloss.old_report.table import Table
from simloss.store.run import Cell, Run
from simloss.store.store import Store
from simloss.sweep.job import Job
from simloss.sweep.staleness import Staleness


def summarise(jobs: Sequence[Job], config_folders: Sequence[Path], tag: str | None = None) -> str:
    """Place the sweep's losses among the shipped ones, or among rivals that were trained here."""
    runs = _stored(jobs[0].store, [job.cell for job in jobs]) if jobs else []
    if not runs:
        return "No classifier of this sweep is stored, so there is nothing to place."
    store, shipped = jobs[0].store, read_board()
    pairing = pair(board_of(store, runs), shipped)
    trained = [loss for loss in pairing.own_losses if loss != BASELINE]
    losses = newcomers(pairing) or trained or [BASELINE]
    is_field = set(pairing.own_losses) == set(FIELD)
    if pairing.lacking_rivals:
        pairing = pair(board_of(store, [*runs, *_stored_rivals(store, runs)]), shipped)

    texts: list[str] = []
    items: list[Table | Picture] = []
    if is_field:
        table = standings(pairing.board)
        exhibits = page.field_exhibits(table)
        items += [item for exhibit in exhibits for item in exhibit.items]
        texts += [to_terminal(item) for item in exhibits[0].items if isinstance(item, Table)]
        texts.append(_lines(page.findings(table)))
    for each in [] if is_field else placings(pairing, losses):
        items += each.items
        texts += [to_terminal(each.ranks_table), _lines(each.places)]
        texts += [_lines([*each.verdicts, each.verdicts_table.notes[0]])] * bool(each.verdicts)
    texts.append(_lines(pairing_notes(pairing)))
    if pairing.lacking_rivals:
        command = _rivals_command(jobs, pairing, config_folders)
        texts.append(
            f"To train the rivals here, run this and then your command again:\n  {command}"
        )

    output = sweep_output(store.root, [job.cell for job in jobs], items, tag)
    return "\n\n".join(filter(None, [*texts, output.listing()]))


def _lines(sentences: Sequence[str]) -> str:
    return "\n".join(wrapped_lines(sentences))


def _stored(store: Store, cells: Sequence[Cell]) -> list[Run]:
    return [run for run in current_runs(store, cells) if run.data["task"] == "classification"]


def _stored_rivals(store: Store, runs: Sequence[Run]) -> list[Run]:
    """Current runs of the field that another sweep trained beside these runs of the baseline."""
    known, staleness = {run.cell for run in runs}, Staleness(store)
    return [
        rival
        for run in runs
        if run.cell.loss == BASELINE
        for rival in _stored(store, [replace(run.cell, loss=loss) for loss in FIELD])
        if rival.cell not in known
        and rival.data["checksum"] == run.data["checksum"]
        and not staleness.reason(rival)
    ]


def _rivals_command(jobs: Sequence[Job], pairing: Pairing, config_folders: Sequence[Path]) -> str:
    """The sweep's own command for the whole field, on the data sets that lack it."""
    datasets = {dataset.partition(" (")[0] for _, dataset in pairing.lacking_rivals}
    conditions = {condition.partition(" (")[0] for condition, _ in pairing.lacking_rivals}
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for job in jobs:
        if job.cell.dataset in datasets and job.spec.condition.name in conditions:
            for key, _, value in (text.partition("=") for text in job.overrides):
                if key.lstrip("+~").partition(".")[0] not in ("loss", "force"):
                    values[key][value] = None
    settings = [f"{key}={','.join(each)}" for key, each in values.items()]
    folders = [word for folder in config_folders for word in ("--config-dir", str(folder))]
    return shlex.join(["simloss", "run", *settings, *folders])
