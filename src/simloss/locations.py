"""Where configs, data and results are."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

PACKAGE = Path(__file__).parent
# The wheel carries conf/ inside the package; a checkout has it at the top.
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
PAPERS = PACKAGE / "papers"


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


def import_paths(config_folders: list[Path]) -> list[str]:
    """Where a user's modules may be: in or beside their config folders, or the working folder."""
    near = [
        f for root in config_folders for f in (root, root / "loss", root / "model", root.parent)
    ]
    return [str(folder.absolute()) for folder in dict.fromkeys([*near, Path.cwd()])]


def make_importable(paths: list[str]) -> None:
    """After the installed packages, which a user's file must not shadow."""
    sys.path += [path for path in paths if path not in sys.path]


def project_folder(results: Path) -> Path:
    """The folder that holds the results. A path inside it keeps its meaning when it is moved."""
    return results.resolve().parent
