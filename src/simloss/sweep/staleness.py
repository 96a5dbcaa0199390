"""Whether a stored run still stands for today's data, code and configs."""

import json
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

from simloss.errors import ConfigError, DataError
from simloss.locations import Locations, make_importable
from simloss.store.run import Cell, Run
from simloss.store.store import Store
from simloss.sweep import ledger
from simloss.sweep.fingerprint import MISSING, code_digest, forget, yaml_digest
from simloss.training.numerics import NUMERICS_VERSION


class Staleness:
    def __init__(self, store: Store) -> None:
        forget()
        _data_change.cache_clear()
        self._entries: dict[Cell, list[ledger.Entry]] = defaultdict(list)
        for _, entries in ledger.sweeps(store.root):
            for entry in entries:
                if entry.key:
                    self._entries[entry.cell].append(entry)

    def reason(self, run: Run, asked: ledger.Entry | None = None) -> str:
        """Empty if that sweep, or else any that asked for the run, would still give it."""
        entries = [asked] if asked else self._entries[run.cell]
        entries = sorted(entries, key=lambda entry: entry.key != run.key)
        reasons = [_change(entry, run) for entry in entries or [_own_entry(run)]]
        return reasons[0] if all(reasons) else ""


def _own_entry(run: Run) -> ledger.Entry:
    """For a run without a sweep's record. It may come from elsewhere, without its code."""
    planned = run.provenance.get("code", {})
    code = {name: digest for name, digest in planned.items() if _digest(name) != MISSING}
    paths = run.provenance.get("import_paths", [])
    return ledger.Entry(run.cell, [], run.key, code=code, import_paths=paths)


def _digest(name: str) -> str:
    try:
        return code_digest(name)
    except ConfigError:
        return "malformed"


def _change(entry: ledger.Entry, run: Run) -> str:
    """Why the run is not what this entry's sweep would give today; "" if it is."""
    version = run.provenance.get("numerics_version", entry.numerics_version)
    if version != NUMERICS_VERSION:
        return f"it has numerics version {version}, and this simloss has {NUMERICS_VERSION}"
    if run.key != entry.key:
        return "its config, data or code has changed"
    for name, planned in entry.code.items():
        if _digest(name) != planned:
            return f"{name} has changed"
    for file, planned in entry.files.items():
        if Path(file).is_file() and yaml_digest(file) != planned:
            return f"{file} has changed"
    # The built-in data sets are pinned by their checksums, so only a user's can change.
    dataset = run.config.get("dataset", {})
    path = entry.own_data.get("path") or dataset.get("path")
    if not (Path(path).exists() if path else entry.own_data):
        return ""  # data that has moved says nothing against its runs
    if not dataset.get("provider", "").startswith("simloss."):
        make_importable(entry.import_paths)
    view = [run.config["model"][key] for key in ("inputs", "image_size")]
    request = [dataset | ({"path": path} if path else {}), view, entry.own_data]
    return _data_change(json.dumps(request), run.data["origin"], run.data["checksum"])


@cache
def _data_change(request: str, origin: str, checksum: str) -> str:
    from simloss.data.dataset import View, locate

    dataset, view, folders = json.loads(request)
    given = {name: Path(folders[name]) for name in ("data", "mirror") if name in folders}
    locations = replace(Locations.from_environment(), offline=True, **given)
    try:
        found = locate(dataset, View(*view), locations)
    except (DataError, ConfigError) as error:
        return f"its data can no longer be read: {error}"
    except Exception:  # it cannot be checked from here, as when a user's provider needs a server
        return ""
    changed = found.origin == origin and found.checksum != checksum
    return f"{dataset.get('path') or 'its data'} has changed" if changed else ""
