"""`simloss status`: done, running, failed, stale and missing runs, for each experiment."""

import argparse
from dataclasses import replace
from pathlib import Path

from simloss.errors import ConfigError
from simloss.locations import Locations
from simloss.store.run import DamagedRunError
from simloss.store.selection import Selection
from simloss.store.store import Store
from simloss.sweep import ledger
from simloss.sweep.staleness import Staleness

STATES = ("done", "running", "failed", "stale", "missing")
_LISTED = 5  # stale, missing or skipped runs of one experiment, without --all

Sweeps = dict[str, list[ledger.Entry]]


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("simloss status", description=__doc__)
    parser.add_argument("--results", type=Path, default=Locations.from_environment().results)
    parser.add_argument("--all", action="store_true", help="list every run that is not done")
    Selection.add_flags(parser)
    options = parser.parse_args(arguments)
    if options.results != parser.get_default("results") and not options.results.is_dir():
        raise ConfigError(f"--results {options.results} is no folder. Name a sweep's results_dir.")
    store, selection = Store(options.results), Selection.from_flags(options)
    sweeps = dict(ledger.sweeps(store.root))
    if not (sweeps := _selected(sweeps, selection, store) if selection else sweeps):
        print(f"No sweep in {store.root} has asked for {'such ' if selection else ''}runs.")
        return 0
    width = max(map(len, ["experiment", *sweeps])) + 2
    print("experiment".ljust(width) + "".join(f"{state:>9}" for state in STATES))
    details, staleness = [], Staleness(store)
    for name, entries in sorted(sweeps.items()):
        lines: dict[str, list[str]] = {state: [] for state in (*STATES, "skipped")}
        for entry in entries:
            state, why = _state(entry, store, staleness)
            lines[state].append(f"{state}: {entry.cell}: {why}".removesuffix(": "))
        print(name.ljust(width) + "".join(f"{len(lines[state]):>9}" for state in STATES))
        del lines["done"]
        for state, own in lines.items():
            shown = own if options.all or state in ("failed", "running") else own[:_LISTED]
            details += shown
            if len(own) > len(shown):
                details.append(f"{state}: {len(own) - len(shown)} more in {name}; see --all")
    if details:
        print("", *dict.fromkeys(details), sep="\n")
    return 0


def _selected(sweeps: Sweeps, selection: Selection, store: Store) -> Sweeps:
    planned = [entry.cell for entries in sweeps.values() for entry in entries]
    cells, tags = selection.cells(store, planned), set(selection.tags)
    meeting = replace(selection, tags=()).cells(store, planned) if tags else cells
    kept = {
        name: [e for e in entries if e.cell in (meeting if tags & set(e.tags) else cells)]
        for name, entries in sweeps.items()
    }
    return {name: entries for name, entries in kept.items() if entries}


def _state(entry: ledger.Entry, store: Store, staleness: Staleness) -> tuple[str, str]:
    """One of STATES or "skipped", and the reason."""
    if entry.problem and entry.key:
        return "skipped", entry.problem
    if entry.problem:
        return "failed" if entry.corrupt else "missing", entry.problem
    if store.is_running(entry.cell):
        return "running", ""
    if (failure := store.failure(entry.cell)) and failure["key"] == entry.key:
        return "failed", failure["cause"]
    try:
        run = store.get(entry.cell, arrays=False)
    except DamagedRunError as error:
        return "failed", str(error)
    if run is None:
        return "missing", ""
    change = staleness.reason(run, entry)
    return ("stale", change) if change else ("done", "")
