"""Where configs, data and results are."""

import os
from dataclasses import dataclass
from pathlib import Path

_PACKAGE = Path(__file__).parent
# The wheel carries conf/ inside the package; a checkout has it at the top.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"


@dataclass(frozen=True)
class Locations:
    results: Path
    data: Path
    mirror: Path | None = None
    offline: bool = False

    @classmethod
    def from_environment(cls) -> "Locations":
        mirror = os.environ.get("SIMLOSS_MIRROR")
        return cls(
            results=Path(os.environ.get("SIMLOSS_RESULTS") or "results").absolute(),
            data=Path(os.environ.get("SIMLOSS_DATA") or "data").absolute(),
            mirror=Path(mirror).absolute() if mirror else None,
            offline=os.environ.get("SIMLOSS_OFFLINE", "").lower() not in ("", "0", "false", "no"),
        )
