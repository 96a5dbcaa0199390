"""From a text file's bytes to rows of cells, whatever its encoding and separator."""

import csv
import io
import itertools
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_bytes

from simloss.data.limits import FORMATS, check_cells
from simloss.data.reading import layout
from simloss.data.reading.layout import Rows
from simloss.data.reading.options import SEPARATORS, ReadOptions
from simloss.data.words import tidy
from simloss.errors import DataError

_SNIFFED_ROWS = 200


def decode(path: Path, content: bytes, options: ReadOptions, notes: list[str]) -> str:
    encoding = options.encoding or _guess_encoding(content)
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        text = None
    if text is None or len(re.findall(r"[\x01-\x08\x0e-\x1a]", text[:4096])) > 2:
        raise DataError(
            f"{path} is not {FORMATS}, or its text is not {encoding}. Export it as CSV, or name "
            f"its encoding with {options.spell('encoding', 'NAME')}."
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


def delimited(path: Path, text: str, options: ReadOptions) -> tuple[Rows, str]:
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
