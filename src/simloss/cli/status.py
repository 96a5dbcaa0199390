"""`simloss status`: done, running, failed, stale and missing runs, for each experiment."""

import argparse
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from simloss.errors import ConfigError
from simloss.locations import Locations
from simloss.store.run import DamagedRunError
from simloss.store.selection import Selection
from simloss.store.store import Store
from simloss.sweep import ledger
from simloss.sweep.experiments import Request, built_in_experiments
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
    store, never_asked = Store(options.results), Counter[str]()
    sweeps = dict(ledger.sweeps(store.root))
    if selection := Selection.from_flags(options):
        if not (sweeps := _selected(sweeps, selection, store)):
            print(f"No sweep in {store.root} has runs with {selection}.")
            return 0
    else:
        sweeps, never_asked = _with_built_in_experiments(sweeps)
    width = max(map(len, sweeps)) + 2
    print("experiment".ljust(width) + "".join(f"{state:>9}" for state in STATES))
    details, staleness = [], Staleness(store)
    for name, entries in sorted(sweeps.items()):
        states = [(entry, *_state(entry, store, staleness)) for entry in entries]
        counts = Counter(state for _, state, _ in states)
        counts["missing"] += never_asked[name]
        print(name.ljust(width) + "".join(f"{counts[state]:>9}" for state in STATES))
        for wanted in (*STATES[1:], "skipped"):
            lines = [
                f"{wanted}: {entry.cell}: {why}".removesuffix(": ")
                for entry, state, why in states
                if state == wanted
            ]
            shown = lines if options.all or wanted in ("failed", "running") else lines[:_LISTED]
            details += shown
            if len(lines) > len(shown):
                details.append(f"{wanted}: {len(lines) - len(shown)} more in {name}; see --all")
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


def _with_built_in_experiments(sweeps: Sweeps) -> tuple[Sweeps, Counter[str]]:
    """Each has its runs whichever sweep asked for them, and a count of those that none did."""
    planned = {
        Request.of(entry): entry
        for entries in sweeps.values()
        for entry in entries
        if entry.key and entry.cell.budget == "full"
    }
    whole, never_asked = dict(sweeps), Counter[str]()
    for name, requests in built_in_experiments().items():
        own = sweeps.get(name, [])
        started = {tuple(entry.asked) for entry in own}
        others = [request for request in requests if request.names not in started]
        whole[name] = own + [planned[request] for request in others if request in planned]
        never_asked[name] = sum(request not in planned for request in others)
    return whole, never_asked


def _state(entry: ledger.Entry, store: Store, staleness: Staleness) -> tuple[str, str]:
    """One of STATES or "skipped", and the reason."""
    if entry.problem:
        state = "skipped" if entry.skipped else "failed" if entry.corrupt else "missing"
        return state, entry.problem
    with suppress(OSError):  # a lock cannot be tried in a read-only folder
        if store.is_running(entry.cell):
            return "running", ""
    failure = store.failure(entry.cell)
    if failure and failure["key"] == entry.key:
        return "failed", failure["cause"]
    try:
        run = store.get(entry.cell, arrays=False)
    except DamagedRunError as error:
        return "failed", str(error)
    if run is None:
        return "missing", ""
    change = staleness.reason(run, entry)
    return ("stale", change) if change else ("done", "")
