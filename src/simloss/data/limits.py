"""How large a user's table may be."""

from pathlib import Path

from simloss.errors import DataError

MAX_BYTES = 100 * 10**6
MAX_CELLS = 10 * 10**6
MAX_UNPACKED_BYTES = 500 * 10**6  # of a workbook, a Parquet file or an .npz file
FORMATS = "CSV, TSV, Excel, Parquet, ARFF, LIBSVM or .npz"
_REMEDY = "Use a sample of its rows, or fewer columns."


def check_file(path: Path) -> None:
    """Refuse, without reading it, what is no file or too large."""
    if not path.is_file():
        problem = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise DataError(f"{path} {problem}. Give the path of a {FORMATS} file.")
    if (size := path.stat().st_size) > MAX_BYTES:
        raise DataError(
            f"{path} has {size / 1e6:,.1f} MB, and the limit is {MAX_BYTES // 10**6} MB. {_REMEDY}"
        )


def check_unpacked(size: int, file: str, limit: int | None = None) -> None:
    limit = limit or MAX_UNPACKED_BYTES
    if size > limit:
        raise DataError(f"{file} unpacks to more than the limit of {limit / 1e6:g} MB. {_REMEDY}")


def check_cells(cells: int, what: str) -> None:
    if cells > MAX_CELLS:
        raise DataError(f"{what} has {cells:,} cells, and the limit is {MAX_CELLS:,}. {_REMEDY}")
