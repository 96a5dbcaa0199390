"""Label noise, a long tail and few rows: what is done to a split before any loss sees it."""

from dataclasses import replace

import numpy as np

from simloss.config.spec import ConditionSpec, Task
from simloss.data.dataset import Dataset
from simloss.errors import ConfigError, IncompatibleError, suggest
from simloss.protocols.sampling import first_of_each_class, narrowed, shrunk, strata
from simloss.protocols.split import Split
from simloss.protocols.streams import Stream


def check_condition(condition: ConditionSpec, task: Task) -> None:
    """Refuse what can be refused without the data."""
    if not 0 <= condition.noise < 1:
        raise ConfigError(
            f"condition.noise={condition.noise:g} is the share of labels to flip: "
            "give at least 0 and less than 1, such as 0.2."
        )
    if condition.pairs and condition.maps_classes:
        raise ConfigError("condition.pairs and a class map both say where labels go: keep one.")
    if condition.pairs or condition.maps_classes:
        if not condition.noise:
            raise ConfigError(
                "condition.pairs or a class map says where labels flip to: set condition.noise too."
            )
        if condition.noise >= 0.5:
            raise ConfigError(
                f"condition.noise={condition.noise:g} inverts the task: most of a class would bear "
                "another's label. With condition.pairs or a class map, keep it below 0.5."
            )
    if condition.imbalance is not None and not 1 < condition.imbalance < np.inf:
        raise ConfigError(
            f"condition.imbalance={condition.imbalance:g} is the largest class over the smallest: "
            "give a number above 1, such as 20."
        )
    if condition.rows is not None and condition.rows < 2:
        raise ConfigError(
            f"condition.rows={condition.rows} is too few to train on: give 2 or more."
        )
    if task == "regression" and (condition.noise or condition.imbalance or condition.label_set):
        raise IncompatibleError(
            "Label noise and a long tail need classes, and the task is regression. "
            "Use condition=clean or condition=few."
        )


def apply_condition(condition: ConditionSpec, dataset: Dataset, split: Split, seed: int) -> Split:
    """The split under the condition, the same for every loss. Test rows and labels never change."""
    check_condition(condition, dataset.task)
    holds_out = any(len(fold.held_out) for fold in split.folds)
    if condition.imbalance:
        generator = Stream.LONG_TAIL.generator(seed, split.index)
        split = _long_tailed(split, dataset.targets, condition.imbalance, generator)
    if condition.rows:
        _check_rows(condition.rows, dataset, split)
        generator = Stream.FEW_ROWS.generator(seed, split.index)
        split = shrunk(split, strata(dataset), condition.rows, generator)
    if condition.imbalance or condition.rows:
        _check_folds(dataset, split, holds_out)
    if (labels := _other_labels(condition, dataset)) is not None:
        targets = labels.astype(dataset.targets.dtype)
        targets[split.test] = dataset.targets[split.test]
        split = replace(split, targets=targets)
    if condition.noise:
        flip = _mapped if condition.maps_classes else _noisy
        split = flip(split, dataset, condition, Stream.NOISE.generator(seed, split.index))
    return split


def reached(condition: ConditionSpec, dataset: Dataset, split: Split) -> dict[str, float]:
    """What the condition came to in this split's training part."""
    facts = {}
    true = dataset.targets[split.train]
    if split.targets is not None:
        facts["flipped"] = float(np.mean(split.targets[split.train] != true))
    if condition.imbalance:
        _, counts = np.unique(true, return_counts=True)
        facts["imbalance"] = float(counts.max() / counts.min())
    return facts


def _other_labels(condition: ConditionSpec, dataset: Dataset) -> np.ndarray | None:
    if condition.label_set is None:
        return dataset.noisy_targets
    if condition.label_set not in dataset.label_sets:
        raise IncompatibleError(
            f"This data set has no labels called '{condition.label_set}'. condition=human40 is for "
            "dataset=cifar10; name a noisy column of your own with dataset.noisy_target."
        )
    return dataset.label_sets[condition.label_set]()


def _check_rows(rows: int, dataset: Dataset, split: Split) -> None:
    if rows >= len(split.train):
        raise IncompatibleError(
            f"condition.rows={rows} removes nothing: the training part has {len(split.train)} "
            "rows. Lower condition.rows."
        )
    if rows < 2 * len(dataset.classes):
        raise IncompatibleError(
            f"condition.rows={rows} cannot hold two rows of each of {len(dataset.classes)} "
            "classes. Raise condition.rows."
        )


def _check_folds(dataset: Dataset, split: Split, holds_out: bool) -> None:
    needed = 2 if dataset.task == "classification" else 1
    for fold in split.folds:
        emptied = holds_out and not len(fold.held_out)
        if emptied or len(np.unique(dataset.targets[fold.train])) < needed:
            raise IncompatibleError(
                f"The {len(split.train)} training rows that the condition keeps leave an inner "
                "fold empty or with one class. Keep more rows, or lower protocol.inner_folds."
            )


def _long_tailed(
    split: Split, labels: np.ndarray, ratio: float, generator: np.random.Generator
) -> Split:
    """Cui et al. (2019): the k-th largest class keeps at most n_max ratio^(-k / (K - 1)) rows."""
    classes = labels.max() + 1
    counts = np.bincount(labels[split.train], minlength=classes)
    validation_counts = np.bincount(labels[split.validation], minlength=classes)
    # Counting the test rows too would let their labels decide what is trained on.
    places = np.argsort(-(counts + validation_counts), kind="stable").argsort()
    profile = counts.max() * ratio ** (-places / max(int(np.count_nonzero(counts)) - 1, 1))
    kept = np.minimum(counts, np.maximum(np.floor(profile + 1e-9), 2)).astype(int)
    validation_kept = np.maximum(np.round(validation_counts * kept / np.maximum(counts, 1)), 1)
    train, validation = (
        first_of_each_class(generator.permutation(part), labels, wanted.astype(int))
        for part, wanted in ((split.train, kept), (split.validation, validation_kept))
    )
    return narrowed(split, train, validation)


def _noisy(
    split: Split, dataset: Dataset, condition: ConditionSpec, generator: np.random.Generator
) -> Split:
    classes = len(dataset.classes)
    if condition.noise >= (limit := (classes - 1) / classes):
        raise IncompatibleError(
            f"condition.noise={condition.noise:g} inverts the task: with {classes} classes the "
            f"true label is then no longer the likeliest. Keep it below {limit:.3g}."
        )
    targets = split.seen_targets(dataset).copy()
    for part in (split.train, split.validation):
        flipped = generator.permutation(part)[: round(condition.noise * len(part))]
        shift = 1 if condition.pairs else generator.integers(1, classes, len(flipped))
        targets[flipped] = (targets[flipped] + shift) % classes
    return replace(split, targets=targets)


def _mapped(
    split: Split, dataset: Dataset, condition: ConditionSpec, generator: np.random.Generator
) -> Split:
    """The same share of each mapped class moves, and no label moves twice."""
    before = split.seen_targets(dataset)
    targets, moves = before.copy(), sorted(_class_map(condition, dataset).items())
    for part in (split.train, split.validation):
        for source, destination in moves:
            rows = generator.permutation(part[before[part] == source])
            targets[rows[: round(condition.noise * len(rows))]] = destination
    return replace(split, targets=targets)


def _class_map(condition: ConditionSpec, dataset: Dataset) -> dict[int, int]:
    if condition.map is None:
        if not dataset.class_map:
            raise IncompatibleError(
                "This data set has no class map for asymmetric noise. Give one, as in "
                f"'condition.map={{{dataset.classes[0]}:{dataset.classes[1]}}}'."
            )
        return dataset.class_map
    numbers = {name: number for number, name in enumerate(dataset.classes)}
    if not any(name.isdecimal() for name in numbers):  # otherwise a number would be ambiguous
        numbers |= {str(number): number for number in numbers.values()}
    pairs = [(str(source), str(destination)) for source, destination in condition.map.items()]
    for name in (name for pair in pairs for name in pair if name not in numbers):
        raise IncompatibleError(
            f"condition.map names '{name}', which is no class of this data set. "
            f"{suggest(name, dataset.classes)}"
        )
    moves = {numbers[source]: numbers[destination] for source, destination in pairs}
    if all(source == destination for source, destination in moves.items()):
        raise ConfigError("condition.map moves no label. Write it as {from: to, from: to}.")
    return moves
