"""`simloss status`: done, running, failed, stale and missing runs, for each experiment."""

import argparse
import itertools
from collections import Counter
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from simloss.config.resolvers import flattened, register_resolvers
from simloss.errors import ConfigError
from simloss.locations import CONF, Locations
from simloss.store.run import DamagedRunError
from simloss.store.selection import Selection
from simloss.store.store import Store
from simloss.sweep import ledger
from simloss.sweep.staleness import Staleness

STATES = ("done", "running", "failed", "stale", "missing")
_LISTED = 5  # stale, missing or skipped runs of one experiment, without --all


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("simloss status", description=__doc__)
    parser.add_argument("--results", type=Path, default=Locations.from_environment().results)
    parser.add_argument("--all", action="store_true", help="list every run that is not done")
    Selection.add_flags(parser)
    options = parser.parse_args(arguments)
    if options.results != parser.get_default("results") and not options.results.is_dir():
        raise ConfigError(f"--results {options.results} is no folder. Name a sweep's results_dir.")
    store, expected = Store(options.results), _built_in_experiments()
    sweeps = dict(ledger.sweeps(store.root))
    if selection := Selection.from_flags(options):
        cells = selection.cells(store, [e.cell for entries in sweeps.values() for e in entries])
        kept = {name: [e for e in entries if e.cell in cells] for name, entries in sweeps.items()}
        sweeps, expected = {name: entries for name, entries in kept.items() if entries}, {}
        if not sweeps:
            print(f"No sweep in {store.root} has runs with {selection}.")
            return 0
    sweeps |= {name: [] for name in expected if name not in sweeps}
    width = max(map(len, sweeps)) + 2
    print("experiment".ljust(width) + "".join(f"{state:>9}" for state in STATES))
    details, staleness = [], Staleness(store)
    for name, entries in sorted(sweeps.items()):
        states = [(entry, *_state(entry, store, staleness)) for entry in entries]
        counts = Counter(state for _, state, _ in states)
        started = {tuple(entry.asked) for entry in entries}
        counts["missing"] += sum(tuple(asked) not in started for asked in expected.get(name, []))
        print(name.ljust(width) + "".join(f"{counts[state]:>9}" for state in STATES))
        for wanted in (*STATES[1:], "skipped"):
            lines = [
                f"{wanted}: {e.cell}" + f": {why}" * bool(why)
                for e, state, why in states
                if state == wanted
            ]
            shown = lines if options.all or wanted in ("failed", "running") else lines[:_LISTED]
            details += shown
            if len(lines) > len(shown):
                details.append(f"{wanted}: {len(lines) - len(shown)} more in {name}; see --all")
    if details:
        print("", *dict.fromkeys(details), sep="\n")
    return 0


def _state(entry: ledger.Entry, store: Store, staleness: Staleness) -> tuple[str, str]:
    """One of STATES or "skipped", and the reason."""
    if entry.problem:
        state = "skipped" if entry.skipped else "failed" if entry.corrupt else "missing"
        return state, entry.problem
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


def _built_in_experiments() -> dict[str, list[list[str]]]:
    """What each would ask for. A sweep has Hydra expand its grids, which is slow to start."""
    register_resolvers()
    suites = OmegaConf.load(CONF / "suites.yaml")
    experiments = {}
    for file in (CONF / "experiment").glob("*.yaml"):
        grids: Any = OmegaConf.to_object(OmegaConf.merge(suites, OmegaConf.load(file)).grids)
        experiments[file.stem] = [
            ledger.asked_for(dict(zip(grid, values, strict=True)))
            for grid in grids
            for values in itertools.product(*map(flattened, grid.values()))
        ]
    return experiments
