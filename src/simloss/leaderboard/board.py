"""A board is an experiment. This reads its settings, and tells how a run departs from them."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from simloss.config.composing import Composer
from simloss.config.overrides import combinations, fit_settings
from simloss.config.runs import build_spec
from simloss.config.settings import settings
from simloss.report.results import Record, Results, changed, spell_settings

BASELINE = "ce"
DECIMALS = 5  # of shipped scores, and so of all that are ranked with them
_GROUPS = ("model", "loss", "protocol", "condition")
_SHARED = ("budget", "model", "protocol", "metric", "seed", "dataset.", "condition.", "trainer.")
_HARMLESS = ("dataset.path", "trainer.compile", "metrics")  # the data has its checksum
_composer = cache(Composer)


@dataclass(frozen=True)
class Board:
    name: str  # of its experiment, and the stem of its files
    title: str
    folder: str  # of its scores, inside the shipped folder
    beside: tuple[str, ...]  # the first that it is not ranked by stands beside the ranked metric
    is_exact: bool  # whether another machine repeats most of its scores to the last digit

    @cached_property
    def conditions(self) -> list[str]:
        return self._options("condition", f"loss={BASELINE}")

    @cached_property
    def datasets(self) -> list[str]:
        return self._options("dataset", f"loss={BASELINE}")

    @cached_property
    def losses(self) -> list[str]:
        return list(self._rivals)

    def setup(self, run: Record) -> tuple[str, ...]:
        """The settings, other than its loss's own, in which a run departs from the experiment."""
        usual = self._baselines.get(run["condition"], self._baselines[self.conditions[0]])
        keys = differences(run, usual, is_shared)
        if "trainer.weight_decay" not in run["changed"]:  # a loss may search it, or replace it
            keys = [key for key in keys if key != "trainer.weight_decay"]
        return tuple(spell_settings({key: run.get(key)}) for key in keys)

    def has_rival(self, run: Record) -> bool:
        """Whether a run is of one of the board's own losses, with that loss's code and settings."""
        if run["loss"] == BASELINE:
            return not changed(run, "loss")
        if run["loss"] not in self._rivals:
            return False
        thinned = run["budget"] != "full" and not changed(run, "loss")
        own = ("code",) if thinned else ("code", "loss.")
        return not differences(run, self._rivals[run["loss"]], lambda key: key.startswith(own))

    @cached_property
    def _baselines(self) -> dict[str, Record]:
        """By condition. A run that lacks one of the experiment's own settings differs in it."""
        found = {}
        for point in self._points(f"loss={BASELINE}", f"dataset={self.datasets[0]}"):
            run = _planned(point)
            usual = _planned([f"{group}={run[group]}" for group in _GROUPS])
            own = {key: value for key, value in run.items() if value != usual.get(key)}
            found[run["condition"]] = run | {"changed": own}
        return found

    @cached_property
    def _rivals(self) -> dict[str, Record]:
        points = self._points(f"condition={self.conditions[0]}", f"dataset={self.datasets[0]}")
        return {each["loss"]: each for each in map(_planned, fit_settings(_composer(), points))}

    def _points(self, *arguments: str) -> list[list[str]]:
        return combinations(_composer(), [f"experiment={self.name}", *arguments])

    def _options(self, group: str, *arguments: str) -> list[str]:
        pairs = (text.split("=", 1) for point in self._points(*arguments) for text in point)
        return list(dict.fromkeys(option for key, option in pairs if key == group))


TABLES = Board("leaderboard", "Leaderboard", "", ("accuracy", "balanced_accuracy"), is_exact=True)
CIFAR = Board(
    "leaderboard_cifar", "CIFAR-10 leaderboard", "cifar", ("accuracy_last",), is_exact=False
)
BOARDS = {"tables": TABLES, "cifar": CIFAR}


def differences(one: Record, other: Record, is_compared: Callable[[str], bool]) -> list[str]:
    """A setting that only one of two runs has is another release's, unless it was changed."""
    known = {key for key in one.keys() & other.keys() if "" not in (one[key], other[key])}
    keys = filter(is_compared, known | {*one["changed"], *other["changed"]})
    return sorted(key for key in keys if one.get(key) != other.get(key))


def place_of(run: Record) -> tuple[str, tuple[str, ...], str]:
    """Runs are ranked against each other only where this is the same."""
    return run["condition"], run["setup"], run["dataset"]


def entered(board: Board, results: Results) -> Results:
    """A store's runs with what a board needs besides, and their scores rounded as it ships them."""
    runs = [run | _stored_facts(results, run) for run in results.records.values()]
    code = {run["loss"]: run["code"] for run in runs if "code" in run}
    for run in runs:
        run.setdefault("code", code.get(run["loss"], ""))  # a failure has none
        run |= {"setup": board.setup(run), "is_rival": board.has_rival(run)}
    seconds = {place_of(run): run["seconds"] for run in runs if is_baseline(run)}
    for run in runs:
        if run["seconds"] and seconds.get(place_of(run)):
            run["cost"] = round(run["seconds"] / seconds[place_of(run)], 3)
    return Results.of(runs, results.scores.round({"value": DECIMALS}), arrays=results.arrays)


def is_baseline(run: Record) -> bool:
    return run["loss"] == BASELINE and run["is_rival"]


def _stored_facts(results: Results, run: Record) -> Record:
    if run["failure"] or not (stored := results.stored(run)):
        return {}
    results.left_out(run["run"], run["metric"])  # which keeps it in `arrays`
    rows = np.concatenate([stored.arrays[f"test_rows_{split}"] for split in range(run["splits"])])
    checksum = hashlib.sha256(rows.astype("<i8").tobytes()).hexdigest()[:16]
    return {"code": stored.config["loss"]["target"], "splits_checksum": checksum}


def is_shared(key: str) -> bool:
    """Whether all losses must have a setting alike to be ranked together."""
    return key.startswith(_SHARED) and not key.startswith(_HARMLESS)


def _planned(overrides: list[str]) -> Record:
    """The settings of a point of the experiment, but for its data set's."""
    composed = _composer().compose(overrides)
    spec = build_spec(composed, "classification")
    own = {key: value for key, value in settings(spec).items() if not key.startswith("dataset.")}
    groups = {group: composed.choices[group] for group in (*_GROUPS, "budget")}
    return own | groups | {"code": spec.loss.target, "changed": {}}
