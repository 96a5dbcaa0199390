"""The task, the classes and the categories that a table's labels amount to."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from simloss.data import schema as schemas
from simloss.data.dataset import Dataset
from simloss.data.own_table.options import TableOptions
from simloss.data.reading.values import GAPS, as_written, quote
from simloss.data.words import key, matching, natural_order, tidy
from simloss.errors import ConfigError, DataError
from simloss.text import listing

MIN_ROWS = 10
MIN_CLASS_ROWS = 5
MAX_GUESSED_CLASSES = 20
_POSITIVE_WORDS = {"yes", "y", "true", "positive", "pos"}


def read_targets(
    cells: pd.Series, parsed: pd.Series, unit: str, options: TableOptions, remarks: list[str]
) -> tuple[pd.Series, list[str]]:
    """The targets of the rows that stay, and the class names, of which regression has none."""
    written, labels = as_written(cells)[parsed.index], parsed.dropna()
    if len(labels) < len(parsed):
        remarks.append(f"Rows left out for want of a target: {len(parsed) - len(labels):,}.")
    if len(labels) < MIN_ROWS:
        raise DataError(
            f"Only {len(labels)} rows have a value for '{cells.name}'; splitting needs {MIN_ROWS}."
        )
    are_numbers, few = labels.dtype.kind in "fM", labels.nunique() <= MAX_GUESSED_CLASSES
    task = options.task or (None if are_numbers and labels.nunique() > 2 else "classification")
    if task is None and not (schemas.as_numbers(labels) % 1).any():
        task, other = ("classification", "regression") if few else ("regression", "classification")
        remarks.append(
            f"The target's {labels.nunique()} whole numbers are taken as "
            f"{'classes' if few else 'amounts'}; if not, set {options.spell('task', other)}."
        )
    if are_numbers and task != "regression" and (task or few):
        rows = merged_spellings(written, labels)
        if len(rows) and (task or rows.min() >= MIN_CLASS_ROWS):  # a stray 2.50 is only typing
            task, labels = "classification", written[labels.index]
            remarks.append(
                f"The labels {listing(rows.index)} are different classes. If they are amounts, set "
                f"{options.spell('task', 'regression')}; if one class, spell it one way."
            )
    if task == "classification":
        _check_gaps(written[parsed.isna()], GAPS if are_numbers else {"", "?"}, options)
        if unit:
            labels = written[labels.index]  # the classes 4G and 5G are not 4 and 5
        return _number_classes(labels, options, remarks)
    if labels.nunique() == 1:
        raise DataError(f"The target '{cells.name}' is constant: there is nothing to predict.")
    return pd.Series(schemas.as_numbers(labels), labels.index), []


def merged_spellings(written: pd.Series, numbers: pd.Series) -> pd.Series:
    """The rows of each spelling, such as 1.1 and 1.10, that is the same number as another."""
    if numbers.dtype.kind != "f":
        return numbers[:0]
    spellings = written[numbers.index].map(lambda c: key(c.removeprefix("+").replace(",", ".")))
    rows = spellings.groupby(numbers).value_counts()
    return rows[rows.index.get_level_values(0).duplicated(keep=False)].droplevel(0)


def _check_gaps(gaps: pd.Series, certain: set[str], options: TableOptions) -> None:
    """A word such as NA can be a class, like EU, and must not vanish."""
    words = gaps[~gaps.map(key).isin([*map(key, [*certain, *options.missing])])]
    if (common := words.map(words.value_counts()) >= MIN_CLASS_ROWS).any():
        raise DataError(
            f"{quote(words, common)}, which may be a class or a gap. For a class, add the column "
            f"to {options.prefix}categorical; for a gap, add the word to {options.prefix}missing."
        )


def _number_classes(
    cells: pd.Series, options: TableOptions, remarks: list[str]
) -> tuple[pd.Series, list[str]]:
    counts = levels(cells, options, remarks)
    classes = [name for name, count in counts.items() if count >= MIN_CLASS_ROWS]
    small = listing(f"'{name}' ({n})" for name, n in counts.items() if n < MIN_CLASS_ROWS)
    if small and not options.drop_small_classes:
        amounts = f"; for amounts, set {options.spell('task', 'regression')}"
        raise DataError(
            f"Too few rows to split the class {small} of '{cells.name}': each class needs "
            f"{MIN_CLASS_ROWS}, so that training, validation and test all get some. Correct or "
            f"merge the labels, or set {options.spell('drop_small_classes', 'true')}"
            f"{amounts if cells.dtype.kind == 'f' else ''}."
        )
    if small:
        remarks.append(f"Classes left out as too small: {small}.")
    if len(classes) < 2:
        raise DataError(f"The target '{cells.name}' needs two classes, but has {len(classes)}.")
    if len(classes) == 2 or options.positive is not None:
        positive = _positive(classes, counts, options)
        classes.sort(key=lambda name: name == positive)
    numbers = pd.Series(schemas.codes(cells, classes, options.match_case), cells.index)
    return numbers[numbers >= 0], classes


def _positive(classes: list[str], counts: dict[str, int], options: TableOptions) -> str:
    if options.positive is None:
        if {key(name) for name in classes} in ({"0", "1"}, {"-1", "1"}):
            return "1" if "1" in classes else classes[-1]
        affirmative = [name for name in classes if key(name) in _POSITIVE_WORDS]
        return min(reversed(affirmative or classes), key=counts.__getitem__)
    chosen = matching(options.positive, classes)
    if len(classes) != 2 or not chosen:
        raise ConfigError(
            f"{options.spell('positive', options.positive)} must be one of two classes, and they "
            f"are {listing(classes)}."
        )
    return chosen[0]


def with_noisy_targets(
    dataset: Dataset, cells: pd.Series, parsed: pd.Series, options: TableOptions
) -> Dataset:
    """Every row needs a second label, except in a given test part."""
    if dataset.classes:
        values = schemas.codes(as_written(cells), dataset.classes, options.match_case)
        by_value = schemas.codes(parsed, dataset.classes, options.match_case)
        values = np.where(values < 0, by_value, values)
        unknown = values < 0
    else:
        unknown = np.isnan(values := schemas.as_numbers(parsed))
    wrong = pd.Series(unknown, cells.index, copy=True)
    wrong.iloc[dataset.parts["test"] if dataset.parts else []] = False
    if wrong.any():
        needed = f"one of the classes {listing(dataset.classes)}" if dataset.classes else "a number"
        raise DataError(f"{quote(cells, wrong)}, where {needed} is needed. Correct it.")
    return replace(dataset, noisy_targets=np.where(unknown, dataset.targets, values))


def levels(cells: pd.Series, options: TableOptions, remarks: list[str]) -> dict[str, int]:
    """Each category, in its commonest spelling, with its number of rows."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, count in cells.value_counts().items():
        spellings[key(cell, match_case=options.match_case)][tidy(cell)] += count
    groups = [spellings[name] for name in sorted(spellings, key=natural_order)]
    if merged := [" = ".join(group) for group in groups if len(group) > 1]:
        remarks.append(
            f"In '{cells.name}', read as the same: {listing(merged)}. "
            f"To tell letter cases apart, set {options.spell('match_case', 'true')}."
        )
    return {group.most_common(1)[0][0]: group.total() for group in groups}
