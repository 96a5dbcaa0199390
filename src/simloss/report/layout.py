"""A paper's table before it has runs, and filling it with them."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from simloss.report import agreement, caveats
from simloss.report.pivot import Pivot, cells_frame
from simloss.report.results import Record, Results, grouped, spell_settings, within
from simloss.report.verdicts import splits_are_drawn
from simloss.store.run import Cell

SPLITS, SEEDS, PRECISION = "protocol.splits", "protocol.repeats", "trainer.precision"


@dataclass(frozen=True, eq=False)
class Layout:
    """Each of `cells` is a line of a pivot's, with the `protocol` and `settings` of its run."""

    name: str
    protocol: str
    paper_protocol: str
    metrics: list[str]
    cells: list[Record]
    shown: Mapping[str, Any]  # the rest of the pivot's fields
    published: pd.DataFrame = field(default_factory=pd.DataFrame)
    without: frozenset[str] = frozenset()  # settings that make a run another table's
    experiments: list[str] = field(default_factory=list)  # the sweeps that end by printing it
    any_splits: bool = False  # whether a run counts with another number of splits

    def under(self, protocol: str) -> "Layout":
        return replace(self, protocol=protocol, any_splits=protocol != self.paper_protocol)

    def wanted(self, cell: Record) -> Cell:
        protocol, variant = cell["protocol"] or self.protocol, spell_settings(cell["settings"], ";")
        return Cell(cell["dataset"], cell["model"], cell["run_loss"], protocol, "full", variant)

    def fill(self, results: Results, splits: int | None = None) -> Pivot:
        """Give each cell its most faithful run, cut to the first `splits` where they are drawn."""
        deciding = self.without.union(*(cell["settings"] for cell in self.cells))
        by_method, lines = _by_method(results), []
        for cell in self.cells:
            wanted = self.wanted(cell)
            runs = by_method.get((wanted.dataset, wanted.model, wanted.loss, wanted.protocol), [])
            line = cell | {"wanted": wanted, "counts": False}
            if run := _most_faithful(runs, cell["settings"], deciding):
                unasked = _unasked(run, cell["settings"])
                excused = {SPLITS, SEEDS} if self.any_splits else {SEEDS}
                marks = caveats.marks(run).keys() - {caveats.STALE}
                cut = splits if splits and splits_are_drawn(run) else run["splits"]
                line |= {"run": run["run"], "splits": min(cut, run["splits"])}
                line["changed"] = spell_settings(unasked)
                line["counts"] = not marks and unasked.keys() <= excused
            lines.append(line)
        fields = {"protocol": self.protocol, "metrics": self.metrics, **self.shown}
        return Pivot(self.name, cells=cells_frame(lines), results=results, **fields)

    def beside_published(
        self, pivot: Pivot, other: Pivot | None = None, reading: str = ""
    ) -> Pivot:
        joined = agreement.join(pivot, self.published, self.paper_protocol, other)
        return replace(pivot, agreement=joined, reading=reading)


def whatever_its_size(run: Record) -> tuple[str, ...]:
    """Equal for runs that differ only in their budget, splits, seeds, precision or stand-in."""
    settings = {k: v for k, v in _unasked(run, {}).items() if k not in (SPLITS, SEEDS)}
    return run["dataset"], run["model"], run["loss"], run["protocol"], spell_settings(settings)


@functools.lru_cache(maxsize=1)
def _by_method(results: Results) -> dict[tuple[str, str, str, str], list[Record]]:
    runs = (run for run in results.records.values() if not run["study"])
    return grouped(runs, lambda run: (run["dataset"], run["model"], run["loss"], run["protocol"]))


def _unasked(run: Record, settings: Record) -> Record:
    """The precision is the machine's, and a stand-in's extractor has its own mark."""
    excused = [PRECISION] if run["origin"] == "original" else [PRECISION, "dataset.extractor"]
    return {k: v for k, v in run["changed"].items() if k not in settings and k not in excused}


def _most_faithful(runs: list[Record], settings: Record, deciding: frozenset[str]) -> Record | None:
    """None if no run fits, or if two fit equally well."""

    def flaws(run: Record) -> tuple[bool, ...]:
        unasked = _unasked(run, settings).keys()
        return (
            bool(run["failure"]) and not run["diverged"],
            run["budget"] == "smoke",
            bool(unasked - {SPLITS, SEEDS}),
            run["budget"] != "full",
            run["origin"] != "original",
            bool(unasked),
            PRECISION in run["changed"],
        )

    def fits(run: Record) -> bool:
        unasked = _unasked(run, settings)
        has_settings = all(run.get(key) == value for key, value in settings.items())
        return has_settings and deciding.isdisjoint(unasked) and not within(unasked, "condition")

    best = sorted(filter(fits, runs), key=flaws)[:2]
    return None if not best or (best[1:] and flaws(best[0]) == flaws(best[1])) else best[0]
