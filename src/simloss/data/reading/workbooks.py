"""The rows of a workbook's sheets."""

import io
import itertools
import re
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path
from xml.etree import ElementTree

from simloss.data import limits
from simloss.data.reading import layout
from simloss.data.reading.containers import DAMAGE
from simloss.data.reading.layout import Rows
from simloss.data.reading.options import ReadOptions
from simloss.data.reading.values import as_cell
from simloss.data.words import key
from simloss.errors import DataError, suggest
from simloss.text import listing

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\b[^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>\s*<[^/]""")
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"

Extent = tuple[str, int, int]  # a sheet's name, and the row and column that its values reach


def sheet_rows(content: bytes, wanted: str | None, file: str) -> dict[str, Rows]:
    """The rows of the wanted sheet, or of every sheet."""
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = {}
    try:
        if content.startswith(b"PK"):
            _check_extents(zipfile.ZipFile(io.BytesIO(content)), wanted, file)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in workbook.sheet_names:
            if _is_wanted(name, wanted):
                sheet = workbook.get_sheet_by_name(name)
                limits.check_cells(sheet.total_height * sheet.total_width, f"Sheet '{name}'")
                cells = ([*map(as_cell, row)] for row in sheet.to_python(skip_empty_area=False))
                sheets[name] = layout.filled_rows(enumerate(cells, 1))
    except (CalamineError, ElementTree.ParseError, KeyError, *DAMAGE) as error:
        raise DataError(
            f"{file} cannot be read as a workbook: it is damaged or has a password. Save the table "
            "again as .xlsx or CSV."
        ) from error
    if not sheets:
        hint = suggest(str(wanted), workbook.sheet_names)
        raise DataError(f"{file} has no sheet '{wanted}'. {hint}")
    return sheets


def table_rows(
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


def _check_extents(archive: zipfile.ZipFile, wanted: str | None, file: str) -> None:
    """calamine allocates the whole rectangle around a sheet's cells, and aborts if it cannot."""
    readers = {"xl/workbook.xml": _xlsx_extents, "content.xml": _ods_extents}
    for part in readers.keys() & archive.namelist():
        for name, rows, columns in readers[part](archive, wanted):
            if rows * columns > limits.MAX_CELLS:
                raise DataError(
                    f"{file}: sheet '{name}' reaches to row {rows:,} and column "
                    f"{_letters(columns)}, which is {rows * columns:,} cells, and the limit is "
                    f"{limits.MAX_CELLS:,}. Delete any stray cell far from the table, or use a "
                    "sample of its rows."
                )


def _xlsx_extents(archive: zipfile.ZipFile, wanted: str | None) -> Iterator[Extent]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): link.get("Target", "") for link in links}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        if not _is_wanted(name := sheet.get("name", ""), wanted):
            continue
        (link,) = (value for label, value in sheet.items() if label.endswith("}id"))
        part = "xl/" + parts[link].removeprefix("/").removeprefix("xl/")
        rows, letters, rest = 0, b"", b""
        with archive.open(part) as stream:
            while chunk := stream.read(2**22):
                cells = _FILLED_CELL.findall(rest + chunk)
                rows = max([rows, *(int(row) for _, row in cells)])
                letters = max({letters, *(c for c, _ in cells)}, key=lambda c: (len(c), c))
                rest = chunk[-200:]
        columns = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
        yield name, rows, columns


def _ods_extents(archive: zipfile.ZipFile, wanted: str | None) -> Iterator[Extent]:
    def repeats(node: ElementTree.Element, what: str) -> int:
        count = node.get(f"{_ODS}number-{what}-repeated", "")
        return int(count) if count.isdecimal() else 1

    row = rows = columns = 0
    for _, node in ElementTree.iterparse(archive.open("content.xml")):
        if node.tag == f"{_ODS}table-row":
            row += repeats(node, "rows")
            ends = itertools.accumulate(repeats(cell, "columns") for cell in node)
            if filled := [end for end, cell in zip(ends, node, strict=True) if cell.get(_ODS_TYPE)]:
                rows, columns = row, max(columns, filled[-1])
            node.clear()
        elif node.tag == f"{_ODS}table":
            if _is_wanted(name := node.get(f"{_ODS}name", ""), wanted):
                yield name, rows, columns
            row = rows = columns = 0


def _is_wanted(sheet: str, wanted: str | None) -> bool:
    return wanted is None or key(sheet) == key(wanted)


def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + chr(65 + (column - 1) % 26) if column else ""
