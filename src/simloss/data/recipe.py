"""Turning a known file into a data set, by the steps that its YAML lists."""

import re
from typing import Any

import numpy as np
from pydantic import Field

from simloss.config.spec import Task
from simloss.data.dataset import Column, Dataset
from simloss.data.settings import Settings, Word
from simloss.errors import DataError, check_known


class Recipe(Settings):
    """The steps, in the order in which they are applied."""

    separator: str = ","  # or "whitespace"
    sheet: str | None = None  # for a workbook
    skip_rows: int = 0
    positions: list[int] | None = None  # the file's columns to read, counted from 1
    header: bool = False
    columns: list[str] | None = None  # names; by default the header, or column_1, column_2, ...
    one_hot: int = 0  # so many last columns mark the class, which is labelled 0, 1, ...
    target: str | None = None  # by default the last column
    drop: list[str] = Field(default=[])
    categories: list[str] = Field(default=[])  # coded 0, 1, ... in alphabetical order
    # `name: [its labels in the file]` for class 0, 1, ...; rows with other labels are left out.
    # Without classes the task is regression.
    classes: list[dict[Word, list[Any]]] = Field(default=[])
    distinct: bool = False  # keep only the first of equal rows
    shuffle: int | None = None  # a seed
    cut: int | None = None  # keep so many rows

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    def apply(self, content: bytes) -> Dataset:
        """The data set that a file's bytes give."""
        try:
            columns = self._columns(content)
            target = self.target or list(columns)[-1]
            check_known([target, *self.drop, *self.categories], columns, "column")
            table, described = self._table(columns, target)
        except (ValueError, IndexError) as error:
            raise DataError(f"dataset.recipe does not fit the file: {error}") from error
        if self.distinct:
            first = np.unique(np.nan_to_num(table, nan=np.inf), axis=0, return_index=True)[1]
            table = table[np.sort(first)]
        if self.shuffle is not None:
            # RandomState's stream is frozen, so every NumPy version gives the same order.
            table = table[np.random.RandomState(self.shuffle).permutation(len(table))]
        return Dataset(
            inputs=np.ascontiguousarray(table[: self.cut, :-1]),
            targets=table[: self.cut, -1].astype(np.int64 if self.classes else np.float64),
            task=self.task,
            classes=[name for entry in self.classes for name in entry],
            schema={"target": target, "columns": described},
        )

    def _columns(self, content: bytes) -> dict[str, np.ndarray]:
        from simloss.data.reading.formats import decode, split_rows, workbook  # these need pandas

        if self.sheet:
            (sheet,) = workbook(content, self.sheet).values()
            rows = sheet.to_numpy().tolist()
        else:
            text = re.sub(r"(?m)^@.*", "", decode(content))  # without KEEL's preamble
            rows = [row for _, row in split_rows(text, self.separator) if any(row)]
        cells = np.array(rows[self.skip_rows :], str)
        if self.positions:
            cells = cells[:, np.subtract(self.positions, 1)]
        header = cells[0].tolist() if self.header else [""] * cells.shape[1]
        names = [name or f"column_{n}" for n, name in enumerate(header, 1)]
        cells = cells[int(self.header) :]
        if self.one_hot:
            labels = cells[:, -self.one_hot :].astype(float).argmax(axis=1)
            cells = np.column_stack([cells[:, : -self.one_hot], labels.astype(str)])
            names = [*names[: -self.one_hot], "class"]
        return dict(zip(self.columns or names, cells.T, strict=True))

    def _table(
        self, columns: dict[str, np.ndarray], target: str
    ) -> tuple[np.ndarray, list[Column]]:
        """The features and, last, the target of the rows that have one."""
        targets = self._classes(columns[target]) if self.classes else _numbers(columns[target])
        known = ~np.isnan(targets)
        features = []
        described: list[Column] = []
        for name, cells in columns.items():
            if name in self.categories:
                levels, codes = np.unique(cells[known], return_inverse=True)
                features.append(codes)
                described.append({"name": name, "kind": "codes", "categories": levels.tolist()})
            elif name != target and name not in self.drop:
                features.append(_numbers(cells[known]))
                described.append({"name": name, "kind": "number"})
        return np.column_stack([*features, targets[known]]), described

    def _classes(self, cells: np.ndarray) -> np.ndarray:
        """Class numbers, with NaN for the rows to leave out."""
        numbers = {
            _label(label): number
            for number, entry in enumerate(self.classes)
            for labels in entry.values()
            for label in labels
        }
        return np.array([numbers.get(_label(cell), np.nan) for cell in cells], float)


def _label(label: Any) -> float | str:
    """A label in a form in which 1, "1." and "1.0" are equal."""
    try:
        return float(label)
    except ValueError:
        return str(label)


def _numbers(cells: np.ndarray) -> np.ndarray:
    return np.where(np.isin(cells, ["?", ""]), "nan", cells).astype(np.float64)
