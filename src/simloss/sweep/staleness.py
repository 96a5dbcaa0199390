"""Whether a stored run still stands for today's data, code and configs."""

from collections import defaultdict

from simloss.store.run import Cell, Run
from simloss.store.store import Store
from simloss.sweep import ledger
from simloss.training.numerics import NUMERICS_VERSION


class Staleness:
    def __init__(self, store: Store) -> None:
        self._entries: dict[Cell, list[ledger.Entry]] = defaultdict(list)
        for _, entries in ledger.sweeps(store.root):
            for entry in entries:
                if entry.key:
                    self._entries[entry.cell].append(entry)

    def reason(self, run: Run) -> str:
        """Empty if any sweep that asked for the run would still give it."""
        version = run.provenance.get("numerics_version", NUMERICS_VERSION)
        copied_in = ledger.Entry(run.cell, [], run.key, numerics_version=version)
        entries = sorted(self._entries[run.cell], key=lambda entry: entry.key != run.key)
        reasons = [entry.change(run) for entry in entries or [copied_in]]
        return reasons[0] if all(reasons) else ""
