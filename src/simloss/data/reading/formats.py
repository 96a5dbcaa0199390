"""Formats that say themselves where their columns are, each read by its library."""

import io
import itertools
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from simloss.data import limits
from simloss.data.reading.containers import DAMAGE
from simloss.data.reading.layout import numbered
from simloss.data.words import key
from simloss.errors import DataError
from simloss.text import listing

_NUMBER = r"[-+]?[\d.]+([eE][-+]?\d+)?"
_LIBSVM_ROW = re.compile(rf"{_NUMBER}(,\d+)*(\s+(qid|\d+):[-+.\w]+)*")
_ARFF_AMOUNT = re.compile(
    r"""@attribute\s+('.*?'|".*?"|[^\s'"{]+)\s+(integer|real|numeric|date)\b""", re.IGNORECASE
)
_MOST_BATCHES = 20_000


def text_format(text: str) -> str | None:
    """ARFF, LIBSVM, or None for delimited text."""
    lines = (line.partition("#")[0].strip() for line in io.StringIO(text[: 10**7], newline=None))
    first = list(itertools.islice((line for line in lines if line and line[0] != "%"), 20))
    if first and re.match(r"@(relation|attribute)\s", first[0], re.IGNORECASE):
        return "ARFF"
    rows = [line for line in first if _LIBSVM_ROW.fullmatch(line)]
    is_libsvm = first[:1] == rows[:1] and any(":" in row for row in rows)
    return "LIBSVM" if is_libsvm else None


def parquet(content: bytes, file: str) -> pd.DataFrame:
    import pyarrow
    import pyarrow.parquet

    try:
        reader = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
        about = reader.metadata
        groups = map(about.row_group, range(about.num_row_groups))
        chunks = [group.column(n) for group in groups for n in range(about.num_columns)]
        limits.check_cells(sum(chunk.num_values for chunk in chunks), file)
        encoded = sum(chunk.total_uncompressed_size for chunk in chunks)
        limits.check_unpacked(encoded, file)
        # Repeated text is stored once, so its size shows only on reading. No row exceeds `encoded`.
        rows = max(limits.MAX_BYTES // max(encoded, 1), about.num_rows // _MOST_BATCHES, 1)
        for size in itertools.accumulate(batch.nbytes for batch in reader.iter_batches(rows)):
            limits.check_unpacked(size, file)
        frame = reader.read().to_pandas()
    except (pyarrow.ArrowException, OSError) as error:
        raise DataError(f"{file} is a damaged Parquet file. Export it again.") from error
    return numbered(frame.reset_index() if any(frame.index.names) else frame)


def arff(text: str, file: str) -> pd.DataFrame:
    """Dense or sparse; `attrs["text"]` names the nominal and string attributes."""
    import arff as liac_arff

    lines = [line.strip() for line in io.StringIO(text, newline=None)]
    declared = [line for line in lines if line.lower().startswith("@attribute")]
    limits.check_cells(len(declared) * sum(line[:1] not in "@%" for line in lines), file)
    try:
        found = liac_arff.load(map(_arff_line, lines))
    except (liac_arff.ArffException, ValueError) as error:
        number = getattr(error, "line", -1)
        line = f" in line {number}" if number > 0 else ""
        fault = re.sub("(?<=[a-z])(?=[A-Z])", " ", type(error).__name__).lower()
        raise DataError(f"{file} is malformed ARFF{line} ({fault}). Mend it.") from error
    frame = numbered(pd.DataFrame(found["data"], columns=[n for n, _ in found["attributes"]]))
    kinds = zip(frame, declared, strict=True)
    frame.attrs["text"] = [name for name, line in kinds if not _ARFF_AMOUNT.match(line)]
    return frame


def _arff_line(line: str) -> str:
    """liac-arff cuts an integer's fraction off, and knows no dates, ranges or tabs."""
    if amount := _ARFF_AMOUNT.match(line):
        return f"@attribute {amount[1]} {'string' if amount[2].lower() == 'date' else 'numeric'}"
    return re.sub(r"^(@\w+)\s+", r"\1 ", line)


def libsvm(text: str, file: str, expect: Collection[str]) -> pd.DataFrame:
    """`label`, and column_N for each index N that the file uses or the caller expects."""
    from sklearn.datasets import load_svmlight_file

    content = io.BytesIO(text.replace("\r", "\n").encode())
    try:
        sparse, labels, queries = load_svmlight_file(content, zero_based=True, query_id=True)
    except (ValueError, OverflowError) as error:
        raise DataError(
            f"{file} is malformed LIBSVM ({str(error)[:100].rstrip('.')}). Each line needs one "
            "label, then index:value pairs in rising order."
        ) from error
    entries = sparse.tocoo()
    expected = [int(name[7:]) for name in expect if re.fullmatch(r"column_\d{1,9}", name)]
    used = np.union1d(entries.col, np.array(expected, int))
    limits.check_cells(len(labels) * len(used), f"With its zeros written out, {file}")
    table = np.zeros((len(labels), len(used)))
    table[entries.row, np.searchsorted(used, entries.col)] = entries.data
    frame = pd.DataFrame(table, columns=[f"column_{index}" for index in used])
    if len(queries) == len(labels) and "qid" in map(key, expect):
        frame["qid"] = queries
    frame = numbered(frame.assign(label=labels))
    frame.attrs["hint"] = "The target of a LIBSVM file is 'label'."
    return frame


def npz(content: bytes, file: str, expect: Collection[str]) -> pd.DataFrame:
    """X as column_1, column_2, ..., then y and any other array that the caller expects."""
    wanted = {"x", "y", *map(key, expect)}
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as stored:
            names = stored.files
            arrays = {key(name): stored[name] for name in names if key(name) in wanted}
    except (ValueError, MemoryError, *DAMAGE) as error:
        raise DataError(
            f"{file} is damaged, or holds Python objects, which are pickles and could run code. "
            "Save X and y again as numbers or text, as with y.astype(str)."
        ) from error
    features = arrays.pop("x", None)
    if features is None or features.ndim != 2 or features.dtype.kind not in "biufUS":
        found = listing(names) if features is None else f"X as {features.dtype} {features.shape}"
        raise DataError(f"{file} needs X (rows, features) and y (rows), and has {found}.")
    limits.check_cells(features.size, file)
    frame = numbered(pd.DataFrame(_native(features)))
    for name, values in arrays.items():
        if values.shape not in ((len(frame),), (len(frame), 1)) or values.dtype.kind in "cV":
            raise DataError(
                f"{file}: {name} needs one value for each of X's {len(frame):,} rows, and is "
                f"{values.dtype} {values.shape}."
            )
        frame[name] = _native(values).ravel()
    frame.attrs["hint"] = f"The target of an .npz file is 'y'; this one holds {listing(names)}."
    return frame


def _native(array: np.ndarray) -> np.ndarray:
    """pandas takes neither byte strings as text nor another machine's byte order."""
    if array.dtype.kind == "S":
        return np.char.decode(array, errors="replace")
    return array.astype(array.dtype.newbyteorder("="), copy=False)
