"""The formats other than delimited text, each read by its library."""

import io
import json
import re
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from simloss.data import limits
from simloss.data.reading.layout import grid, numbered
from simloss.data.words import key, matching
from simloss.errors import DataError, suggest
from simloss.text import listing

_ARFF_ATTRIBUTE = re.compile(r"""(?i)@attribute\s+('.*?'|".*?"|[^\s{]+)\s*(.*)""")


def workbook(content: bytes, file: str, wanted: str | None) -> dict[str, pd.DataFrame]:
    """The cells of the wanted sheet, or of every sheet."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("sheets.py")), wanted or ""]
    reply = subprocess.run(command, input=content, capture_output=True, check=False)
    if reply.returncode:
        raise DataError(
            f"{file} cannot be read as a workbook: it is damaged, has a password, or has a stray "
            "cell far from its table. Copy the table to a new workbook, or save it as CSV."
        )
    sheets = json.loads(reply.stdout)
    if not (names := matching(wanted, sheets) if wanted else list(sheets)):
        raise DataError(f"{file} has no sheet '{wanted}'. {suggest(str(wanted), sheets)}")
    return {name: grid(sheets[name], file, "object") for name in names}


def parquet(content: bytes, file: str) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        reader = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
        limits.check_cells(reader.metadata.num_rows * reader.metadata.num_columns, file)
        frame = reader.read().to_pandas()
    except (pyarrow.ArrowException, OSError) as error:
        raise DataError(f"{file} is a damaged Parquet file. Export it again.") from error
    return numbered(frame.reset_index() if any(frame.index.names) else frame)


def arff(text: str, file: str) -> pd.DataFrame:
    """Dense or sparse; `attrs["text"]` names the nominal and string attributes."""
    import arff as liac_arff

    lines = [line.strip().replace("<null>", "?") for line in io.StringIO(text, newline=None)]
    are_text = []
    # liac-arff cuts an integer's fraction off, and knows no dates, ranges or KEEL's spacing.
    for number, line in enumerate(lines):
        if attribute := _ARFF_ATTRIBUTE.match(line):
            name, kind = attribute.groups()
            amount = re.match(r"(?i)integer|real|numeric|(date)", kind)
            are_text.append(not amount)
            kind = kind if not amount else "string" if amount[1] else "numeric"
            lines[number] = f"@attribute {name} {kind}"
    limits.check_cells(len(are_text) * (len(lines) - len(are_text)), file)
    try:
        found = liac_arff.load(re.sub(r"^(@\w+)\s+", r"\1 ", line) for line in lines)
    except (liac_arff.ArffException, ValueError) as error:
        where = f" in line {error.line}" if isinstance(error, liac_arff.ArffException) else ""
        raise DataError(f"{file} is malformed ARFF{where}. Mend it.") from error
    frame = numbered(pd.DataFrame(found["data"], columns=[n for n, _ in found["attributes"]]))
    frame.attrs["text"] = list(frame.columns[are_text])
    return frame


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
            arrays = {key(name): _native(stored[name]) for name in names if key(name) in wanted}
    except Exception as error:  # damage surfaces as almost any error of zipfile, zlib or NumPy
        raise DataError(
            f"{file} is damaged, or holds Python objects, which are pickles and could run code. "
            "Save X and y again as numbers or text, as with y.astype(str)."
        ) from error
    features = arrays.pop("x", None)
    if features is None or features.ndim != 2 or features.dtype.kind not in "biufU":
        found = listing(names) if features is None else f"X as {features.dtype} {features.shape}"
        raise DataError(f"{file} needs X (rows, features) and y (rows), and has {found}.")
    limits.check_cells(features.size, file)
    frame = numbered(pd.DataFrame(features))
    for name, values in arrays.items():
        if values.shape not in ((len(frame),), (len(frame), 1)) or values.dtype.kind in "cV":
            raise DataError(
                f"{file}: {name} needs one value for each of X's {len(frame):,} rows, and is "
                f"{values.dtype} {values.shape}."
            )
        frame[name] = values.ravel()
    frame.attrs["hint"] = f"The target of an .npz file is 'y'; this one holds {listing(names)}."
    return frame


def _native(array: np.ndarray) -> np.ndarray:
    """pandas takes neither byte strings as text nor another machine's byte order."""
    if array.dtype.kind == "S":
        return np.char.decode(array, errors="replace")
    return array.astype(array.dtype.newbyteorder("="), copy=False)
