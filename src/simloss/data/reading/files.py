"""From a file to a frame of cells, by the reader that its content calls for."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from simloss.data.limits import check_file
from simloss.data.reading import containers, formats, layout, text, workbooks
from simloss.data.reading.options import ReadOptions
from simloss.errors import ConfigError


def read_cells(path: Path, options: ReadOptions, expect: Collection[str]) -> pd.DataFrame:
    """The file's table under its header, with its text not yet parsed."""
    check_file(path)
    kind, content = containers.identify(path.read_bytes(), path.name)
    if kind == "Parquet":
        frame = formats.parquet(content, path.name)
        frame.attrs["notes"] = _unused(
            options, path, "separator", "encoding", "sheet", "header_row"
        )
        return frame
    if kind == ".npz":
        _refuse_layout_options(options, path.name, kind)
        return formats.npz(content, path.name, expect)
    notes: list[str] = []
    separator = None
    if kind == "workbook":
        notes += _unused(options, path, "separator", "encoding")
        rows = workbooks.table_rows(path, content, options, expect, notes)
    else:
        decoded = text.decode(path, content, options, notes)
        if kind := formats.text_format(decoded):
            _refuse_layout_options(options, path.name, kind)
            if kind == "ARFF":
                frame = formats.arff(decoded, path.name)
            else:
                frame = formats.libsvm(decoded, path.name, expect)
            frame.attrs["notes"] = notes
            return frame
        notes += _unused(options, path, "sheet")
        rows, separator = text.delimited(path, decoded, options)
    frame = layout.find_table(rows, path.name, options, expect, notes)
    frame.attrs |= {"notes": notes, "separator": separator}
    return frame


def _unused(options: ReadOptions, path: Path, *names: str) -> list[str]:
    return [
        f"Warning: {options.spell(name, value)} has no effect on {path.name}."
        for name in names
        if (value := getattr(options, name)) is not None
    ]


def _refuse_layout_options(options: ReadOptions, file: str, kind: str) -> None:
    for option in ("separator", "decimal", "sheet", "header_row"):
        if (value := getattr(options, option)) is not None:
            raise ConfigError(
                f"{file} is {kind}, to which {options.spell(option, value)} does not apply. "
                "Leave that out."
            )
