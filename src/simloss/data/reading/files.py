"""From a file's bytes to rows of cells, whatever its format, encoding and separator."""

import csv
import io
import itertools
import json
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import pandas as pd
from charset_normalizer import from_bytes

from simloss.data.limits import MAX_BYTES, check_cells, check_file
from simloss.data.reading import layout
from simloss.data.reading.layout import Rows
from simloss.data.reading.options import SEPARATORS, ReadOptions
from simloss.data.reading.values import as_cell
from simloss.data.words import key, tidy
from simloss.errors import DataError, suggest
from simloss.text import listing

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SNIFFED_ROWS = 200


def read_cells(path: Path, options: ReadOptions, expect: Collection[str]) -> pd.DataFrame:
    """The file's table under its header, with its text not yet parsed."""
    check_file(path)
    content = path.read_bytes()
    if content.startswith(b"PAR1"):
        return _parquet(path)
    notes: list[str] = []
    separator = None
    if content.startswith(_WORKBOOK_STARTS):
        rows = _workbook(path, content, options, expect, notes)
    else:
        rows, separator = _delimited(path, _decode(path, content, options, notes), options)
    frame = layout.find_table(rows, path.name, options, expect, notes)
    frame.attrs |= {"notes": notes, "separator": separator}
    return frame


def _parquet(path: Path) -> pd.DataFrame:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            check_cells(file.metadata.num_rows * file.metadata.num_columns, path.name)
            frame = file.read().to_pandas()
    except (pyarrow.ArrowException, OSError) as error:
        raise DataError(f"{path} is a damaged Parquet file. Export it again.") from error
    return layout.numbered(frame.reset_index() if any(frame.index.names) else frame)


def sheet_rows(content: bytes, wanted: str | None, file: str) -> dict[str, Rows]:
    """The rows of the wanted sheet, or of every sheet."""
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = {}
    try:
        if content.startswith(b"PK"):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).filelist)
            if unpacked > 5 * MAX_BYTES:
                raise DataError(f"{file} unpacks to {unpacked / 1e6:,.0f} MB. Save it as CSV.")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in workbook.sheet_names:
            if wanted is None or key(name) == key(wanted):
                sheet = workbook.get_sheet_by_name(name)
                check_cells(sheet.total_height * sheet.total_width, f"Sheet '{name}'")
                cells = ([*map(as_cell, row)] for row in sheet.to_python(skip_empty_area=False))
                sheets[name] = layout.filled_rows(enumerate(cells, 1))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DataError(
            f"{file} cannot be read as a workbook: it is damaged, has a password or is a zip of "
            "other files. Save the table again as .xlsx or CSV."
        ) from error
    if not sheets:
        hint = suggest(str(wanted), workbook.sheet_names)
        raise DataError(f"{file} has no sheet '{wanted}'. {hint}")
    return sheets


def _workbook(
    path: Path, content: bytes, options: ReadOptions, expect: Collection[str], notes: list[str]
) -> Rows:
    sheets = sheet_rows(content, options.sheet, path.name)
    tables = [name for name, rows in sheets.items() if layout.is_table(rows)] or [*sheets][:1]
    tables = [name for name in tables if layout.row_with_names(sheets[name], expect)] or tables
    if len(tables) > 1:
        raise DataError(
            f"{path.name} has a table on the sheets {listing(tables)}. "
            f"Choose one with {options.spell('sheet', 'NAME')}."
        )
    if len(sheets) > 1:
        notes.append(f"Read the sheet '{tables[0]}'.")
    return sheets[tables[0]]


def _decode(path: Path, content: bytes, options: ReadOptions, notes: list[str]) -> str:
    encoding = options.encoding or _guess_encoding(content)
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        text = None
    if text is None or len(re.findall(r"[\x01-\x08\x0e-\x1a]", text[:4096])) > 2:
        raise DataError(
            f"{path} is not CSV, TSV, Excel or Parquet, or its text is not {encoding}. Unpack it "
            f"if it is compressed, or name its encoding with {options.spell('encoding', 'NAME')}."
        )
    if not options.encoding and not encoding.startswith("utf"):
        notes.append(f"Read the text as {encoding}; {options.spell('encoding', 'NAME')} overrides.")
    return text.replace("\x00", "")


def _guess_encoding(content: bytes) -> str:
    unicode = json.detect_encoding(content)  # UTF-8, -16 or -32, with a byte-order mark or without
    if unicode != "utf-8" or content.decode(errors="ignore").encode() == content:
        return unicode
    # charset-normalizer and chardet both misread Western text's lone accents: año becomes ańo.
    if not re.search(rb"[\x80-\xff]{4}|[\x81\x8d\x8f\x90\x9d]", content):
        return "cp1252"
    best = from_bytes(b" ".join(re.findall(rb"[^\n]*[\x80-\xff].*", content[: 10**5]))).best()
    return best.encoding if best else "cp1252"


def _delimited(path: Path, text: str, options: ReadOptions) -> tuple[Rows, str]:
    declared = re.match(r'"?sep=(.)"?(?=[\r\n])', text)
    if declared:
        text = text[declared.end() :]
    separator = options.separator or (declared[1] if declared else _guess_separator(text))
    separator = SEPARATORS.get(separator, separator)
    if separator != " ":
        check_cells(text.count(separator) + text.count("\n"), path.name)
    rows = text_rows(text, separator, path.name)
    check_cells(sum(map(len, rows.values())), path.name)
    return rows, separator


def text_rows(text: str, separator: str, file: str) -> Rows:
    """By the csv module, since pandas.read_csv hides short rows and the rows' line numbers."""
    try:
        return layout.filled_rows(_split(text, SEPARATORS.get(separator, separator), strict=True))
    except csv.Error as error:
        raise DataError(
            f"{file}: the quotation marks in row {error} do not pair up. Mend that row."
        ) from error


def _split(text: str, separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line on which it starts, which is also what a csv.Error holds."""
    lines: Iterator[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = map(tidy, lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            yield line, [cell.strip() for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise csv.Error(line) from error


def _guess_separator(text: str) -> str:
    """The one that gives the most rows an equal width; of equals, a comma comes last.

    csv.Sniffer gives up on a file with a title or a footer.
    """

    def agreement(separator: str) -> int:
        rows = itertools.islice(_split(text[: 10**6], separator, strict=False), _SNIFFED_ROWS)
        widths = Counter(len(row) for _, row in rows if any(row))
        most = max((count for width, count in widths.items() if width > 1), default=0)
        return most if most > 1 or most == widths.total() else 0

    best = max(["\t", ";", "|", ","], key=agreement)
    return " " if agreement(" ") > 2 * agreement(best) else best
