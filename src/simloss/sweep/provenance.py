"""What made a run: commit, packages and hardware."""

import importlib.metadata
import platform
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from simloss import __version__
from simloss.locations import CONF
from simloss.training.numerics import NUMERICS_VERSION

_PACKAGES = (
    "torch",
    "numpy",
    "scipy",
    "scikit-learn",
    "numba",
    "torchvision",
    "torch-geometric",
    "gensim",
)


def provenance(device: str, cpu_seconds: float) -> dict[str, Any]:
    on_card = device.startswith("cuda")
    return {
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "commit": _commit(),
        "packages": _versions(),
        "hardware": sys.modules["torch"].cuda.get_device_name(device) if on_card else processor(),
        "device": "cuda" if on_card else "cpu",
        "cpu_seconds": cpu_seconds,
        "numerics_version": NUMERICS_VERSION,
    }


def processor() -> str:
    described = Path("/proc/cpuinfo")
    for line in described.read_text().splitlines() if described.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


@cache
def _commit() -> str | None:
    """Of simloss's own checkout, if it runs from one."""
    if not (CONF.parent / ".git").exists():
        return None
    command = ["git", "-C", str(CONF), "describe", "--always", "--dirty", "--exclude=*"]
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
    except OSError:
        return None


@cache
def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "simloss": __version__}
    for name in _PACKAGES:
        with suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions
