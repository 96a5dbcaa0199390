"""How large a user's table may be."""

from pathlib import Path

from simloss.errors import DataError

MAX_BYTES = 2 * 10**9  # of a file, and of what it unpacks to
MAX_CELLS = 200 * 10**6
FORMATS = "CSV, TSV, Excel, Parquet, ARFF, LIBSVM or .npz"
_REMEDY = "Use a sample of its rows, or fewer columns."


def check_file(path: Path) -> None:
    """Refuse, without reading it, what is no file or too large."""
    if not path.is_file():
        problem = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise DataError(f"{path} {problem}. Give the path of a {FORMATS} file.")
    if not (size := path.stat().st_size):
        raise DataError(f"{path} is empty.")
    check_bytes(size, str(path))


def check_bytes(size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise DataError(f"{what} is larger than the limit of {MAX_BYTES / 1e9:g} GB. {_REMEDY}")


def check_cells(cells: int, what: str) -> None:
    if cells > MAX_CELLS:
        raise DataError(f"{what} has {cells:,} cells, and the limit is {MAX_CELLS:,}. {_REMEDY}")
