"""How large a user's table may be."""

from simloss.errors import DataError

MAX_BYTES = 2 * 10**9  # of a file, and of what it unpacks to
MAX_CELLS = 200 * 10**6


def check_bytes(size: int, what: object) -> None:
    if size > MAX_BYTES:
        raise DataError(f"{what} is above the limit of {MAX_BYTES / 1e9:g} GB. Use fewer rows.")


def check_cells(cells: int, what: str = "The table") -> None:
    if cells > MAX_CELLS:
        raise DataError(f"{what} is above the limit of {MAX_CELLS:,} cells. Use fewer rows.")
