"""What made a run: commit, packages and hardware."""

import importlib.metadata
import platform
import re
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
_VECTOR_FLAGS = {"avx512f": "AVX-512", "avx2": "AVX2", "avx": "AVX", "sve": "SVE", "asimd": "NEON"}


def provenance(device: str, precision: str, cpu_seconds: float) -> dict[str, Any]:
    on_gpu = device.startswith("cuda")
    return {
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "commit": _commit(),
        "packages": _versions(),
        "hardware": sys.modules["torch"].cuda.get_device_name(device) if on_gpu else processor(),
        "device": "cuda" if on_gpu else "cpu",
        "precision": precision,
        "cpu_seconds": cpu_seconds,
        "numerics_version": NUMERICS_VERSION,
    }


@cache
def processor() -> str:
    """With its model number and vector instructions, since virtual machines share one name."""
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    facts = dict(re.findall(r"^(.+?)\s*: (.*)$", text, re.MULTILINE))
    flags = facts.get("flags", facts.get("Features", "")).split()
    details = [f"model {facts['cpu family']}.{facts['model']}"] if "cpu family" in facts else []
    details += [name for flag, name in _VECTOR_FLAGS.items() if flag in flags][:1]
    name = facts.get("model name") or platform.processor() or platform.machine()
    return f"{name} ({', '.join(details)})" if details else name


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
