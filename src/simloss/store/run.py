"""A stored run and its file: an NPZ archive of arrays with one more member, `run.json`."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np

from simloss.errors import SimlossError
from simloss.files import atomic_write, safe_name

FORMAT_VERSION = 1
_MANIFEST = "run.json"


class DamagedRunError(SimlossError):
    """A result file cannot be read."""


@dataclass(frozen=True, order=True)
class Cell:
    """What a run is a run of. The store holds one current run for each."""

    dataset: str
    model: str
    loss: str
    protocol: str
    budget: str
    variant: str = ""  # `key=value` for each setting off its default, sorted, joined by ";"

    @property
    def slug(self) -> str:
        digest = hashlib.sha256(json.dumps(astuple(self)).encode()).hexdigest()[:8]
        return "-".join([*map(safe_name, astuple(self)[:5]), digest])

    def __str__(self) -> str:
        text = f"{self.dataset} {self.model} {self.loss} ({self.protocol}, {self.budget})"
        return f"{text} {self.variant}".strip()


def parse_variant(variant: str) -> dict[str, str]:
    return {key: value for key, _, value in (p.partition("=") for p in variant.split(";")) if key}


def spell_variant(settings: Mapping[str, str]) -> str:
    return ";".join(f"{key}={value}" for key, value in sorted(settings.items()))


class Score(TypedDict):
    split: int
    repeat: int
    metric: str
    value: float


class Choice(TypedDict):
    """What one split's held-out rows chose."""

    split: int
    settings: dict[str, float]
    epochs: list[int | None]  # one for each repeat
    held_out: float
    at_edge: list[str]
    train_rows: int
    test_rows: int
    condition: NotRequired[dict[str, float]]  # what the condition came to on this split


@dataclass(frozen=True)
class Run:
    cell: Cell
    key: str
    config: dict[str, Any]  # the resolved RunSpec
    data: dict[str, Any]  # checksum, origin, note, task, rows, shape, classes, class_counts
    provenance: dict[str, Any]  # created, commit, packages, hardware, device, numerics_version
    seconds: float
    scores: list[Score]
    choices: list[Choice]
    warnings: list[str] = field(default_factory=list)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)  # see docs/results.md

    @property
    def own_seconds(self) -> float:
        """CPU time where it is known: on a busy machine the wall clock counts other work too."""
        on_cpu = self.provenance.get("device") == "cpu"
        return self.provenance.get("cpu_seconds", self.seconds) if on_cpu else self.seconds


def write_run(run: Run, path: Path) -> None:
    manifest = {"format_version": FORMAT_VERSION, **vars(run), "cell": asdict(run.cell)}
    del manifest["arrays"]
    with atomic_write(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr(_MANIFEST, json.dumps(manifest), zipfile.ZIP_DEFLATED)
        for name, array in run.arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_run(path: Path, *, arrays: bool = True) -> Run:
    """Read a run, checking every member's checksum even where its arrays are not wanted."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if (version := manifest.pop("format_version")) > FORMAT_VERSION:
                raise SimlossError(
                    f"{path} has format {version}, and this simloss reads up to "
                    f"{FORMAT_VERSION}. Upgrade simloss."
                )
            loaded = {}
            for name in archive.namelist():
                content = io.BytesIO(archive.read(name))
                if arrays and name.endswith(".npy"):
                    loaded[name.removesuffix(".npy")] = np.lib.format.read_array(content)
        return Run(**{**manifest, "cell": Cell(**manifest["cell"])}, arrays=loaded)
    except (SimlossError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:  # damaged bytes surface as almost any error of zipfile or zlib
        raise DamagedRunError(
            f"{path} is damaged ({error}). Repeat the command that made it to train it again."
        ) from error
