"""From a file's bytes to its cells, each format by its library."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import subprocess
import sys
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simloss.data import limits
from simloss.data.reading.layout import grid, numbered
from simloss.data.reading.options import SEPARATORS
from simloss.data.words import key, matching
from simloss.errors import DataError, suggest

_COMPRESSIONS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ": lzma}
_ARFF_ATTRIBUTE = re.compile(r"""(?i)@attribute\s+('.*?'|".*?"|[^\s{]+)\s*(.*)""")


def unpacked(content: bytes) -> bytes:
    """pandas goes by a file's name, and unpacks without a limit."""
    for start, module in _COMPRESSIONS.items():
        if re.match(start, content):
            content = module.open(io.BytesIO(content)).read(limits.MAX_BYTES + 1)
            limits.check_bytes(len(content), "Unpacked, it")
    if not content.startswith(b"PK\x03\x04"):
        return content
    archive = zipfile.ZipFile(io.BytesIO(content))
    limits.check_bytes(sum(member.file_size for member in archive.filelist), "Unpacked, it")
    names = [name for name in archive.namelist() if not re.search(r"(^|/)\.|/$", name)]
    if any(name.endswith((".xml", ".npy")) for name in names):
        return content  # a workbook or an .npz file
    if len(names) != 1:
        raise DataError(f"It is a zip of {len(names)} files. Unpack it, and name the table.")
    return archive.read(names[0])


def decode(content: bytes, encoding: str | None = None) -> str:
    from bs4 import UnicodeDammit

    if not encoding:
        return UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise DataError(f"It is no text in the encoding {encoding}. Name another.") from error


def sniff(text: str) -> str:
    """The separator, by CleverCSV, since csv.Sniffer gives up on a title or a footer."""
    import clevercsv

    sample = text[:20_000].replace("\0", "")
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=list(SEPARATORS.values()))
    return (dialect and dialect.delimiter) or ","


def split_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with its number. pandas would hide that, and which rows are short."""
    separator = SEPARATORS.get(separator, separator)
    lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(text.replace("\0", "").encode()), "utf-8")
    if separator == " ":
        lines = (" ".join(line.split()) for line in lines)
    csv.field_size_limit(limits.MAX_BYTES)
    reader, number = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 0
    try:
        for number, row in enumerate(reader, 1):
            yield number, [cell.strip() for cell in row]
    except csv.Error as error:
        raise DataError(f"The quotation marks in row {number + 1} do not pair up.") from error


def workbook(content: bytes, wanted: str | None) -> dict[str, pd.DataFrame]:
    """The cells of the wanted sheet, or of every sheet."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("sheets.py")), wanted or ""]
    reply = subprocess.run(command, input=content, capture_output=True, check=False)
    if reply.returncode:
        raise ValueError("a workbook with damage, a password or a stray cell far from its table")
    sheets = json.loads(reply.stdout)
    if not (names := matching(wanted, sheets) if wanted else list(sheets)):
        raise DataError(f"There is no sheet '{wanted}'. {suggest(str(wanted), sheets)}")
    return {name: grid(sheets[name], "object") for name in names}


def parquet(content: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    reader = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
    limits.check_cells(reader.metadata.num_rows * reader.metadata.num_columns)
    frame = reader.read().to_pandas()
    return numbered(frame.reset_index() if any(frame.index.names) else frame)


def arff(text: str) -> pd.DataFrame:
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
    limits.check_cells(len(are_text) * (len(lines) - len(are_text)))
    try:
        found = liac_arff.load(re.sub(r"^(@\w+)\s+", r"\1 ", line) for line in lines)
    except liac_arff.ArffException as error:  # whose own message breaks on a % in the data
        raise DataError(f"Line {error.line} is malformed ARFF ({type(error).__name__}).") from None
    frame = numbered(pd.DataFrame(found["data"], columns=[n for n, _ in found["attributes"]]))
    frame.attrs["text"] = list(frame.columns[are_text])
    return frame


def libsvm(text: str, expect: Collection[str]) -> pd.DataFrame:
    """`label`, and column_N for each index N that the file uses or the caller expects."""
    from sklearn.datasets import load_svmlight_file

    content = io.BytesIO(text.replace("\r", "\n").encode())
    sparse, labels, queries = load_svmlight_file(content, zero_based=True, query_id=True)
    expected = [int(name[7:]) for name in expect if re.fullmatch(r"column_\d{1,9}", name)]
    used = np.union1d(sparse.indices, np.array(expected, int))
    limits.check_cells(len(labels) * len(used), "With its zeros written out, the table")
    entries, table = sparse.tocoo(), np.zeros((len(labels), len(used)))
    table[entries.row, np.searchsorted(used, entries.col)] = entries.data
    frame = pd.DataFrame(table, columns=[f"column_{index}" for index in used])
    if len(queries) == len(labels) and "qid" in map(key, expect):
        frame["qid"] = queries
    return numbered(frame.assign(label=labels))


def npz(content: bytes, expect: Collection[str]) -> pd.DataFrame:
    """X as column_1, column_2, ..., then y and any other array that the caller expects."""
    wanted = {"x", "y", *map(key, expect)}
    with np.load(io.BytesIO(content), allow_pickle=False) as stored:
        arrays = {key(name): _native(stored[name]) for name in stored if key(name) in wanted}
    if np.ndim(arrays.get("x", 0)) != 2:
        raise DataError("It needs the arrays X (rows, features) and y (rows).")
    frame = numbered(pd.DataFrame(arrays.pop("x")))
    return frame.assign(**{name: values.ravel() for name, values in arrays.items()})


def _native(array: np.ndarray) -> np.ndarray:
    """pandas takes neither byte strings as text nor another machine's byte order."""
    if array.dtype.kind == "S":
        return np.char.decode(array, errors="replace")
    return array.astype(array.dtype.newbyteorder("="), copy=False)
