"""The task, the classes and the categories that a table's labels amount to."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from simloss.config.spec import Task
from simloss.data import schema as schemas
from simloss.data.own_table.options import TableOptions
from simloss.data.words import key, matching, natural_order, tidy
from simloss.errors import ConfigError, DataError
from simloss.text import listing

MIN_CLASS_ROWS = 5
MAX_GUESSED_CLASSES = 20
_POSITIVE_WORDS = {"yes", "y", "true", "positive", "pos"}


def guess_task(cells: pd.Series, options: TableOptions, remarks: list[str]) -> Task:
    """The task that a target column suggests; a guess that could be wrong is remarked on."""
    if cells.dtype.kind not in "fM" or cells.nunique() <= 2:
        return "classification"
    if (schemas.as_numbers(cells) % 1).any():
        return "regression"
    few = cells.nunique() <= MAX_GUESSED_CLASSES
    remarks.append(
        f"The target's {cells.nunique()} whole numbers are taken as "
        f"{'classes' if few else 'amounts'}; if they are not, set "
        f"{options.spell('task', 'regression' if few else 'classification')}."
    )
    return "classification" if few else "regression"


def labels_would_merge(
    written: pd.Series, parsed: pd.Series, options: TableOptions, remarks: list[str]
) -> bool:
    """Whether a target's labels, such as 1.1 and 1.10, would merge if they were read as numbers."""
    if parsed.dtype.kind != "f" or options.task == "regression":
        return False
    if options.task is None and parsed.nunique() > MAX_GUESSED_CLASSES:
        return False
    spellings = written.map(lambda cell: key(tidy(cell).removeprefix("+").replace(",", ".")))
    rows = spellings.groupby(parsed).value_counts()
    merged = rows[rows.index.get_level_values(0).duplicated(keep=False)]
    # A stray 2.50 among amounts is only typing.
    are_classes = options.task or parsed.nunique() <= 2 or not (parsed % 1).any()
    if merged.empty or not (are_classes or merged.min() >= MIN_CLASS_ROWS):
        return False
    remarks.append(
        f"The labels {listing(merged.index.get_level_values(1))} are different classes. If they "
        f"are amounts, set {options.spell('task', 'regression')}; if one class, spell it one way."
    )
    return True


def number_classes(
    cells: pd.Series, options: TableOptions, remarks: list[str]
) -> tuple[list[str], np.ndarray]:
    """The class names and each row's class number, which is -1 for a row to leave out."""
    counts = levels(cells, options, remarks)
    small = [name for name, count in counts.items() if count < MIN_CLASS_ROWS]
    sizes = listing(f"'{name}' ({counts[name]})" for name in small)
    if small and not options.drop_small_classes:
        amounts = f"; for amounts, set {options.spell('task', 'regression')}"
        raise DataError(
            f"Too few rows to split the class {sizes} of '{cells.name}': each class needs "
            f"{MIN_CLASS_ROWS}, so that training, validation and test all get some. Correct or "
            f"merge the labels, or set {options.spell('drop_small_classes', 'true')}"
            f"{amounts if cells.dtype.kind == 'f' else ''}."
        )
    if small:
        remarks.append(f"Classes left out as too small: {sizes}.")
    classes = [name for name in counts if name not in small]
    if len(classes) < 2:
        raise DataError(f"The target '{cells.name}' needs two classes, but has {len(classes)}.")
    if len(classes) == 2 or options.positive is not None:
        positive = _positive(classes, counts, options)
        classes.sort(key=lambda name: name == positive)
    return classes, schemas.codes(cells, classes, options.match_case)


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
