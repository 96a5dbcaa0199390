"""The numbers that the two papers print. README.md in this folder gives their sources."""

import csv
import functools
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Published:
    value: float
    spread: float | None = None
    dot: float | None = None
    f_s: float | None = None
    gamma_s: float | None = None
    seconds: float | None = None


Address = tuple[int, str, str, str, str, str]  # table, dataset, model, loss, variant, metric


@functools.cache
def records(name: str) -> list[dict[str, str]]:
    with (Path(__file__).parent / f"{name}.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@functools.cache
def numbers(paper: str) -> dict[Address, Published]:
    """Every result that `psed` or `gl` prints."""
    return {
        (
            int(row["table"]),
            row["dataset"],
            row["model"],
            row["loss"],
            row["variant"],
            row["metric"],
        ): Published(
            **{name: float(row[name]) for name in Published.__annotations__ if row.get(name)}
        )
        for row in records(paper)
    }


@functools.cache
def psed_rows() -> dict[str, dict[str, str]]:
    """The PSED paper's Table 4, by our name for the data set."""
    return {row["dataset"]: row for row in records("psed_datasets")}
