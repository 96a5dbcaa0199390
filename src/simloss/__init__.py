"""Does this loss really help? A harness for fair comparisons of losses."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simloss.api import compare
    from simloss.kept import load_model

__version__ = "0.2.0"
__all__ = ["compare", "load_model"]

_HOMES = {"compare": "simloss.api", "load_model": "simloss.kept"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module 'simloss' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
