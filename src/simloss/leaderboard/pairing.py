"""Which shipped scores may stand beside a user's own: same data, splits, settings and numerics."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from simloss.leaderboard.board import KEY, PLACE, Board, differences, joined
from simloss.leaderboard.field import BASELINE, FIELD
from simloss.old_report.names import listed
from simloss.stats.estimates import DECIMALS, estimate
from simloss.text import counted

Place = tuple[str, str]  # a condition and a data set
Facts = Mapping[str, str]

# Another processor's rounding changes the accuracy of a minority of the splits, either way; other
# random streams change nearly all. docs/leaderboard.md has the measurements.
_LEAST_SHARE_UNCHANGED = 0.3
_DRIFT_ALPHA = 0.001


@dataclass(frozen=True)
class Pairing:
    board: Board  # the user's runs, and the shipped runs that pair with them
    own_losses: list[str]
    lacking_rivals: dict[Place, str]  # why the shipped ones do not serve
    changes: "pd.Series[float]"  # the baseline's accuracy less its shipped one, in paired splits


def pair(own: Board, shipped: Board, labels: Mapping[str, str] | None = None) -> Pairing:
    own = _marked_as_yours(own, shipped)
    reruns, originals = _baseline_runs(own), _baseline_runs(shipped)
    checksums_at: dict[Place, set[str]] = defaultdict(set)
    for condition, dataset, checksum in own.runs[[*PLACE, "checksum"]].to_numpy():
        checksums_at[condition, dataset].add(checksum)
    reasons = {
        place: _mismatch(reruns.get(place), originals.get(place), checksums)
        for place, checksums in checksums_at.items()
    }
    changes = _changes(own, shipped)
    for condition in own.conditions:
        if places := [place for place, why in reasons.items() if place[0] == condition and not why]:
            reasons |= dict.fromkeys(places, _disagreement(changes[changes.index.isin(places)]))
    paired = [place for place, why in reasons.items() if not why]
    rivals = shipped.where(pd.MultiIndex.from_frame(shipped.runs[PLACE]).isin(paired))
    trained = own.runs[own.runs["loss"].isin(FIELD)].groupby(PLACE).size()
    return Pairing(
        joined(own, rivals).labelled(labels or {}),
        list(own.runs["loss"].unique()),
        {place: why for place, why in reasons.items() if why and trained.get(place) != len(FIELD)},
        changes[changes.index.isin(paired)],
    )


def has_whole_field(own: Board, shipped: Board) -> bool:
    return len(_marked_as_yours(own, shipped).runs.merge(shipped.runs, on=KEY)) == len(shipped.runs)


def pairing_notes(pairing: Pairing) -> list[str]:
    notes = []
    if len(changes := pairing.changes):
        notes.append(f"The shipped scores hold here: {_spell_changes(changes)}.")
    places_by_reason = defaultdict(list)
    for place, why in pairing.lacking_rivals.items():
        places_by_reason[why].append(place)
    for why, places in places_by_reason.items():
        conditions, datasets = map(listed, zip(*places, strict=True))
        notes.append(f"Not paired with the shipped scores on {datasets} under {conditions}: {why}.")
    return notes


def _marked_as_yours(own: Board, shipped: Board) -> Board:
    """A loss that has a rival's name or label but not its settings stands beside that rival."""
    theirs = dict(zip(shipped.runs["loss"], shipped.runs["loss_settings"], strict=True))
    runs = own.runs
    other = (runs["loss"].map(theirs) != runs["loss_settings"]) & (runs["loss"] != BASELINE)
    other &= ~(runs["loss"].isin(FIELD) & (runs["budget"] != "full"))  # a budget thins the grids
    same_name = other & runs["loss"].isin(theirs)
    same_label = other & runs["label"].isin(shipped.runs["label"])
    labels = runs["label"].mask(same_name | same_label, runs["label"] + " (yours)")
    names = runs["loss"].mask(same_name, runs["loss"] + " (yours)")
    return Board(runs.assign(label=labels), own.scores).renamed("loss", names)


def _baseline_runs(board: Board) -> dict[Place, Facts]:
    return board.runs[board.runs["loss"] == BASELINE].set_index(PLACE).to_dict("index")


def _mismatch(rerun: Facts | None, original: Facts | None, checksums: set[str]) -> str:
    if original is None:
        return "none are shipped for that"
    if rerun is None:
        return "there is no run of CE to check this machine by"
    for kind in ("setup", "data_settings", "loss_settings"):
        yours, theirs = differences([rerun[kind], original[kind]])
        if yours:
            return f"these runs have {yours}, and the shipped ones {theirs}"
    if checksums != {original["checksum"]}:
        return "the data's checksum differs"
    if rerun["test_rows"] != original["test_rows"]:
        return "the splits differ, as they may with another version of scikit-learn or NumPy"
    return ""


def _changes(own: Board, shipped: Board) -> "pd.Series[float]":
    rerun, original = (
        board.scores[board.scores["loss"] == BASELINE].set_index([*PLACE, "split"])["accuracy"]
        for board in (own, shipped)
    )
    return rerun.sub(original).dropna().round(DECIMALS).droplevel("split")


def _disagreement(changes: "pd.Series[float]") -> str:
    low, high = estimate(changes).interval_at(_DRIFT_ALPHA)
    if (changes == 0).mean() < _LEAST_SHARE_UNCHANGED or low > 0 or high < 0:
        return f"this machine or version trains differently, for {_spell_changes(changes)}"
    return ""


def _spell_changes(changes: "pd.Series[float]") -> str:
    return (
        f"CE's accuracy is the shipped one in {(changes == 0).sum():,} of "
        f"{counted(len(changes), 'split')}"
        + (f", and differs by {changes.mean():+z.4f} on average" if changes.any() else "")
    )
