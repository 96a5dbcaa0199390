"""The settings of a condition."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic import FiniteFloat

from simloss.config.validation import validated


@dataclass(frozen=True)
class ConditionSpec:
    """What is done to the training and validation parts."""

    name: str = "clean"
    noise: FiniteFloat = 0.0  # the share of labels that are flipped
    pairs: bool = False  # whether a label flips to the next class only
    imbalance: FiniteFloat | None = None  # the largest class over the smallest
    rows: int | None = None  # training rows
    asymmetric: bool = False  # whether labels flip by the data set's class map
    map: dict[str | int, str | int] | None = None  # a class map in place of the data set's
    label_set: str | None = None  # another labelling that the data set carries
    label: str | None = None  # for tables; no part of the key

    @property
    def maps_classes(self) -> bool:
        return self.asymmetric or self.map is not None


def condition_of(name: str, values: Mapping[str, Any]) -> ConditionSpec:
    """Its label follows its settings, so `condition=noise40 condition.noise=0.3` says 30%."""
    condition = validated(ConditionSpec, {"name": name, **values}, "condition")
    return replace(condition, label=condition.label or _described(condition))


def _described(condition: ConditionSpec) -> str:
    parts = []
    if condition.label_set:
        parts.append(f"{condition.label_set} labels")
    if condition.noise:
        kind = (
            "pair" if condition.pairs else "asymmetric" if condition.maps_classes else "symmetric"
        )
        parts.append(f"{kind} {100 * condition.noise:g}%")
    if condition.imbalance:
        parts.append(f"long tail {condition.imbalance:g}")
    if condition.rows:
        parts.append(f"{condition.rows:,} rows")
    return ", ".join(parts).capitalize() or "Clean"
