"""Which shipped scores may stand beside a user's own: same settings, data, splits and numerics."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from simloss.leaderboard.board import Board, differences, is_baseline, is_shared, place_of
from simloss.report.names import listed, loss_label, method_name
from simloss.report.results import Record, Results, changed
from simloss.stats.estimates import ALPHA, DECIMALS, estimate
from simloss.text import counted

# On an exact board, another processor's rounding changes the accuracy of a minority of the splits,
# either way. Other random streams change nearly all. docs/leaderboard.md has the measurements.
_LEAST_SHARE_UNCHANGED = 0.3
_DRIFT_ALPHA = 0.001


@dataclass(frozen=True)
class Pairing:
    results: Results  # the user's runs, and the shipped runs that pair with them
    notes: list[str]
    lacking: list[Record]  # one of the user's runs for each place that lacks rivals


def pair(board: Board, own: Results, shipped: Results | None) -> Pairing:
    """The user's own run of CE checks the shipped one, over all of a condition's data sets."""
    theirs = shipped.records if shipped else {}
    originals = {place_of(run): run for run in theirs.values() if is_baseline(run)}
    places = defaultdict(list)
    for run in own.records.values():
        places[place_of(run)].append(run)
    reasons = {
        place: _mismatch(runs, originals.get(place)) if shipped else "none ship for this board"
        for place, runs in places.items()
    }
    changes: dict[str, list[float]] = defaultdict(list)
    for run in filter(is_baseline, own.records.values()):
        if shipped and not reasons[place := place_of(run)]:
            original = shipped.fits(originals[place]["run"])["accuracy"]
            changes[run["condition"]] += [*(own.fits(run["run"])["accuracy"] - original).flat]
    drifts = {name: _drift(board, own, np.round(each, DECIMALS)) for name, each in changes.items()}
    reasons = {place: why or drifts[place[0]] for place, why in reasons.items()}

    notes = []
    if held := [change for name, each in changes.items() if not drifts[name] for change in each]:
        notes.append(f"The shipped scores hold here: {_spell(board, np.round(held, DECIMALS))}.")
    lacking = defaultdict(list)
    for place, runs in places.items():
        if reasons[place] and sum(run["is_rival"] for run in runs) < len(board.losses):
            lacking[reasons[place]].append(runs[0])
    for why, runs in lacking.items():
        datasets, conditions = (
            listed(run[key] for run in runs) for key in ("dataset", "condition")
        )
        notes.append(f"Not paired with shipped scores on {datasets} under {conditions}: {why}.")
    rivals = [key for key, run in theirs.items() if reasons.get(place_of(run)) == ""]
    results = _joined(shipped.only(rivals), own) if shipped and rivals else own
    return Pairing(results, notes, [run for runs in lacking.values() for run in runs])


def labelled(board: Board, results: Results, labels: Mapping[str, str]) -> Results:
    """With a label of its own for each loss and variant. `labels` goes by name or by label."""
    runs = list(results.records.values())
    has_newcomers = not all(run["is_rival"] for run in runs)
    taken = {*board.losses, *map(loss_label, board.losses)} if has_newcomers else set()

    def variant(run: Record) -> tuple[str, str]:
        return run["loss"], "" if run["is_rival"] else changed(run, "loss")

    def label(run: Record) -> str:
        usual = method_name(run)
        is_namesake = not run["is_rival"] and taken & {run["loss"], usual}
        return labels.get(run["loss"], labels.get(usual, usual)) + " (yours)" * bool(is_namesake)

    bearers = defaultdict(set)
    for run in runs:
        bearers[label(run)].add(variant(run))

    def distinct(run: Record) -> str:
        if len(bearers[text := label(run)]) == 1:
            return text
        return f"{text} ({' '.join(variant(run)).strip()})"

    records = [run | {"label": distinct(run)} for run in runs]
    return Results.of(records, results.scores, arrays=results.arrays)


def _joined(shipped: Results, own: Results) -> Results:
    """A rival that the user has trained takes the place of its shipped run."""
    trained = {(place_of(run), run["loss"]) for run in own.records.values() if run["is_rival"]}
    runs = [run for run in shipped.records.values() if (place_of(run), run["loss"]) not in trained]
    scores = pd.concat([shipped.only(run["run"] for run in runs).scores, own.scores])
    return Results.of([*runs, *own.records.values()], scores, arrays=shipped.arrays | own.arrays)


def _mismatch(runs: list[Record], original: Record | None) -> str:
    finished = [run for run in runs if not run["failure"]]
    if runs[0]["budget"] != "full":
        return "a reduced budget is never ranked with the full one"
    if runs[0]["setup"]:
        return f"these runs have {listed(runs[0]['setup'])}"
    if original is None:
        return "none ship for that"
    if not (rerun := next(filter(is_baseline, finished), None)):
        return "there is no run of CE to check this machine by"
    if keys := differences(rerun, original, lambda key: is_shared(key) or key == "code"):
        return f"the shipped CE has another {listed(keys)}"
    if any(run["checksum"] != original["checksum"] for run in finished):
        return "the data's checksum differs"
    if any(run["splits_checksum"] != original["splits_checksum"] for run in finished):
        return "the splits differ, as they may with another version of scikit-learn or NumPy"
    return ""


def _drift(board: Board, own: Results, changes: np.ndarray) -> str:
    """A GPU repeats no score, so there only a change that is large and significant counts."""
    low, high = estimate(changes).interval_at(_DRIFT_ALPHA if board.is_exact else ALPHA)
    is_significant = not low <= 0 <= high
    if board.is_exact:
        differs = is_significant or (changes == 0).mean() < _LEAST_SHARE_UNCHANGED
    else:
        differs = is_significant and abs(changes.mean()) > own.measure("accuracy").margin
    return (
        f"this machine or version is out of line, for {_spell(board, changes)}" if differs else ""
    )


def _spell(board: Board, changes: np.ndarray) -> str:
    mean = f"{100 * changes.mean():+z.2f} points on average"
    if not board.is_exact:
        return f"CE's accuracy differs from the shipped one by {mean}"
    same = f"{(changes == 0).sum():,} of {counted(len(changes), 'split')}"
    return f"CE's accuracy is the shipped one in {same}" + (
        f", and differs by {mean}" if changes.any() else ""
    )
