"""From a file to a frame of cells, by the reader that its content calls for."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from simloss.data import limits
from simloss.data.reading import formats, layout
from simloss.data.reading.options import SEPARATORS, ReadOptions
from simloss.data.words import matching
from simloss.errors import ConfigError, DataError
from simloss.text import listing

_COMPRESSIONS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ": lzma}
# zipfile raises RuntimeError for a password or a method that it lacks.
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_STARTS = {
    "Parquet": rb"PAR1\x15",
    ".npz": rb"PK\x03\x04.{26}[^\x00]*?\.npy",
    "a workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "ARFF": rb"(\xef\xbb\xbf)?(\s|%[^\r\n]*+)*+@(?i:relation|attribute)\s",
    "LIBSVM": rb"(\xef\xbb\xbf)?(\s|#[^\r\n]*+)*+([-+\d.,eE]++\s++)+(qid|\d+):[-+.\w]+(\s|$)",
    "delimited text": b"",
}
_USED_BY = {
    "separator": ["delimited text"],
    "sheet": ["a workbook"],
    "header_row": ["delimited text", "a workbook"],
    "decimal": ["delimited text", "a workbook", "Parquet"],
    "encoding": ["delimited text", "ARFF", "LIBSVM"],
}


def read_cells(
    path: Path,
    options: ReadOptions,
    expect: Collection[str],
    *,
    strict: bool = True,
    one_column: bool = False,
) -> pd.DataFrame:
    """The file's table under its header, with its text not yet parsed.

    With `one_column`, a first line that is just an expected name heads a file without separators.
    """
    limits.check_file(path)
    file, content = path.name, _unpacked(path)
    kind = next(kind for kind, start in _STARTS.items() if re.match(start, content, re.DOTALL))
    for option, kinds in _USED_BY.items():
        if kind not in kinds and (value := getattr(options, option)) is not None:
            setting = options.spell(option, value)
            raise ConfigError(f"{file} is {kind}, to which {setting} does not apply. Leave it out.")
    if kind == "Parquet":
        return formats.parquet(content, file)
    if kind == ".npz":
        return formats.npz(content, file, expect)
    if kind == "a workbook":
        sheets = formats.workbook(content, file, options.sheet)
        return layout.table_of_sheets(sheets, file, options, expect, strict=strict)
    text = decode(content, options.encoding)
    if re.search("[\x01-\x08]", text[:4096]) or (options.encoding and "\ufffd" in text):
        raise DataError(
            f"{file} is not {limits.FORMATS}, or its text is in another encoding. Export it as "
            f"CSV, or set {options.spell('encoding', 'NAME')}."
        )
    if kind == "ARFF":
        return formats.arff(text, file)
    if kind == "LIBSVM":
        return formats.libsvm(text, file, expect)
    is_list = one_column and matching(re.split("[\r\n]", text[:999])[0].strip('"'), expect)
    separator = options.separator or ("\x1f" if is_list else _sniff(text))
    cells = layout.grid(split_rows(text, separator, file), file, "string[pyarrow]")
    frame = layout.find_table(cells, file, options, expect, strict=strict)
    frame.attrs["separator"] = SEPARATORS.get(separator, separator)
    return frame


def decode(content: bytes, encoding: str | None = None) -> str:
    from bs4 import UnicodeDammit

    if encoding:
        return content.decode(encoding, "replace").removeprefix("\ufeff")
    return UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def split_rows(text: str, separator: str, file: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line that it starts on. pandas would hide that, and which are short."""
    separator = SEPARATORS.get(separator, separator)
    lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(text.replace("\0", "").encode()), "utf-8")
    if separator == " ":
        lines = (" ".join(line.split()) for line in lines)
    csv.field_size_limit(limits.MAX_BYTES)
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for row in reader:
            yield line, [cell.strip() for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f"{file}: the quotation marks in row {line} do not pair up. Mend that row, or "
            "export the table as CSV."
        ) from error


def _sniff(text: str) -> str:
    """By CleverCSV, since csv.Sniffer gives up on a file with a title or a footer."""
    import clevercsv

    sample = text[:20_000].replace("\0", "")
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=list(SEPARATORS.values()))
    return (dialect and dialect.delimiter) or ","


def _unpacked(path: Path) -> bytes:
    """pandas goes by a file's name, and unpacks without a limit."""
    content = path.read_bytes()
    try:
        for start, module in _COMPRESSIONS.items():
            if re.match(start, content):
                content = module.open(io.BytesIO(content)).read(limits.MAX_BYTES + 1)
                limits.check_bytes(len(content), f"Unpacked, {path.name}")
        if not content.startswith(b"PK\x03\x04"):
            return content
        archive = zipfile.ZipFile(io.BytesIO(content))
        limits.check_bytes(sum(p.file_size for p in archive.filelist), f"Unpacked, {path.name}")
        names = [name for name in archive.namelist() if not re.search(r"(^|/)\.|/$", name)]
        if any(name.endswith((".xml", ".npy")) for name in names):
            return content  # a workbook or an .npz file
        if len(names) == 1:
            return archive.read(names[0])
    except _DAMAGE as error:
        raise DataError(
            f"{path.name} is a damaged workbook or compressed file, or has a password ({error}). "
            "Get it again, or unpack it."
        ) from error
    raise DataError(
        f"{path.name} is a zip of {len(names)} files ({listing(names, 4)}). Unpack it, and give "
        "the path of the table."
    )
