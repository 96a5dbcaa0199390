"""The settings of a condition."""

from dataclasses import dataclass

from pydantic import FiniteFloat


@dataclass(frozen=True)
class ConditionSpec:
    """What is done to the training and validation parts."""

    name: str = "clean"
    noise: FiniteFloat = 0.0  # the share of labels that are flipped
    pairs: bool = False  # whether a label flips to the next class only
    imbalance: FiniteFloat | None = None  # the largest class over the smallest
    rows: int | None = None  # training rows
