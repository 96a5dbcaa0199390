"""The task, the classes and the categories that a table's labels amount to."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from simloss.data import schema as schemas
from simloss.data.dataset import Dataset
from simloss.data.reading.options import TableOptions
from simloss.data.reading.values import GAPS, as_written, refuse
from simloss.data.words import key, matching, natural_order, tidy
from simloss.errors import ConfigError, DataError
from simloss.text import listing

MIN_ROWS = 10
MIN_CLASS_ROWS = 5  # so that training, validation and test all get some
MAX_GUESSED_CLASSES = 20
_POSITIVE_WORDS = {"yes", "y", "true", "positive", "pos"}


def read_targets(
    cells: pd.Series, parsed: pd.Series, has_unit: bool, options: TableOptions, remarks: list[str]
) -> tuple[pd.Series, list[str]]:
    """The targets of the rows that stay, and the class names, of which regression has none."""
    written, labels = as_written(cells)[parsed.index], parsed.dropna()
    if len(labels) < len(parsed):
        remarks.append(f"Rows left out for want of a target: {len(parsed) - len(labels):,}.")
    values = labels if options.task == "regression" else written[labels.index]
    if len(labels) < MIN_ROWS or values.nunique() < 2:
        raise DataError(f"The target '{cells.name}' needs {MIN_ROWS} rows and different values.")
    are_numbers, few = labels.dtype.kind in "fM", labels.nunique() <= MAX_GUESSED_CLASSES
    are_codes = (few or options.task) and merged_spellings(written, labels).any()  # 1.1 and 1.10
    are_classes = not are_numbers or are_codes or labels.nunique() == 2
    are_classes = are_classes or (few and not (schemas.as_numbers(labels) % 1).any())
    if options.task == "regression" or not (options.task or are_classes):
        return pd.Series(schemas.as_numbers(labels), labels.index), []
    # A word such as NA can be a class, like EU, and must not vanish.
    certain = [*(GAPS if are_numbers else ["", "?"]), *options.missing]
    words = written[parsed.isna()]
    words = words[~words.map(key).isin([*map(key, certain)])]
    advice = f"For a class, add the column to {options.prefix}categorical"
    advice += f"; for a gap, add the word to {options.prefix}missing."
    refuse(words, words.map(words.value_counts()) >= MIN_CLASS_ROWS, advice)
    if are_codes or has_unit:  # the classes 4G and 5G are not 4 and 5
        labels = written[labels.index]
    return _number_classes(labels, options, remarks)


def merged_spellings(written: pd.Series, numbers: pd.Series) -> pd.Series:
    """For each row, whether its number is also spelt in another way, as 1.1 is by 1.10."""
    if numbers.dtype.kind != "f":
        return pd.Series(False, numbers.index)
    spellings = written[numbers.index].map(lambda c: key(c.removeprefix("+").replace(",", ".")))
    return spellings.groupby(numbers).transform("nunique") > 1


def _number_classes(
    cells: pd.Series, options: TableOptions, remarks: list[str]
) -> tuple[pd.Series, list[str]]:
    counts = levels(cells, options, remarks)
    classes = [name for name, count in counts.items() if count >= MIN_CLASS_ROWS]
    if small := listing(f"'{name}' ({n})" for name, n in counts.items() if n < MIN_CLASS_ROWS):
        if not options.drop_small_classes:
            raise DataError(
                f"Each class of '{cells.name}' needs {MIN_CLASS_ROWS} rows, unlike {small}. Set "
                f"{options.prefix}drop_small_classes=true or {options.prefix}task=regression."
            )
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
        raise ConfigError(f"{options.prefix}positive needs one of two classes: {listing(classes)}.")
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
    refuse(cells, wrong, f"Write {listing(dataset.classes) or 'a number'}, as in the target.")
    return replace(dataset, noisy_targets=np.where(unknown, dataset.targets, values))


def levels(cells: pd.Series, options: TableOptions, remarks: list[str]) -> dict[str, int]:
    """Each category, in its commonest spelling, with its number of rows."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, count in cells.value_counts().items():
        spellings[key(cell, match_case=options.match_case)][tidy(cell)] += count
    groups = [spellings[name] for name in sorted(spellings, key=natural_order)]
    if merged := listing(" = ".join(group) for group in groups if len(group) > 1):
        remarks.append(f"Without {options.prefix}match_case, '{cells.name}' has {merged}.")
    return {group.most_common(1)[0][0]: group.total() for group in groups}
