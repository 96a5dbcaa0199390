"""The one reader of users' files: tables, scores and published numbers, as people save them."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import pandas as pd

from simloss.data.limits import check_bytes
from simloss.data.reading import formats, layout
from simloss.data.reading.formats import decode
from simloss.data.reading.options import SEPARATORS, ReadOptions
from simloss.data.reading.values import parse_columns
from simloss.data.words import matching, tidy
from simloss.errors import ConfigError, DataError, SimlossError

_FORMATS = "CSV, TSV, Excel, Parquet, ARFF, LIBSVM or .npz"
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


def read_table(
    path: str | Path,
    *,
    expect: Collection[str] = (),
    text: Collection[str] = (),
    clean: Callable[[object], object] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """A file's table as float64, date and text columns, with NaN for gaps.

    `expect` lists column names that help to find the header and the sheet, the columns in `text`
    stay text, `clean` is applied to each cell first, and `options` are the fields of ReadOptions.
    The index holds the file's row numbers. `attrs` has the columns' `units`, `notes` on what was
    skipped and, where there are any, the `title`, the `footer` and the `sheet`'s name.
    """
    settings = ReadOptions.of(options)
    cells = read_cells(Path(path), settings, expect)
    return parse_columns(cells.map(clean) if clean else cells, settings, text)


def read_text_table(path: str | Path, expect: Collection[str] = ()) -> pd.DataFrame:
    """A typed list's cells as text. It may have no rows, and a row may leave its last cells out."""
    return read_cells(Path(path), ReadOptions(), expect, strict=False).fillna("").map(tidy)


def check_file(path: Path) -> None:
    if not path.is_file():
        raise DataError(f"There is no file {path}. Give the path of a {_FORMATS} file.")
    check_bytes(path.stat().st_size, path)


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
    check_file(path)
    try:
        content = formats.unpacked(path.read_bytes())
        kind = next(kind for kind, start in _STARTS.items() if re.match(start, content, re.DOTALL))
        for option, kinds in _USED_BY.items():
            if kind not in kinds and (value := getattr(options, option)) is not None:
                raise ConfigError(f"{options.spell(option, value)} does not apply to {kind}.")
        if kind == "Parquet":
            return formats.parquet(content)
        if kind == ".npz":
            return formats.npz(content, expect)
        if kind == "a workbook":
            sheets = formats.workbook(content, options.sheet)
            sheet = layout.find_sheet(sheets, options, expect)
            return layout.find_table(sheets[sheet], options, expect, strict, sheet=sheet)
        text = decode(content, options.encoding)
        if re.search("[\x01-\x08]", text[:4096]):
            raise DataError(f"It is not {_FORMATS}. Export it as CSV.")
        if kind == "ARFF":
            return formats.arff(text)
        if kind == "LIBSVM":
            return formats.libsvm(text, expect)
        is_list = one_column and matching(re.split("[\r\n]", text[:999])[0].strip('"'), expect)
        separator = options.separator or ("\x1f" if is_list else formats.sniff(text))
        separator = SEPARATORS.get(separator, separator)
        cells = layout.grid(formats.split_rows(text, separator), "string[pyarrow]")
        return layout.find_table(cells, options, expect, strict, separator=separator)
    except SimlossError as error:
        raise type(error)(f"{path.name}: {error}") from None
    except Exception as error:  # each format's library has its own errors
        cause = f"{type(error).__name__}: {str(error)[:150]}"
        raise DataError(
            f"{path.name} cannot be read ({cause}). Mend it, or save it as CSV."
        ) from error
