"""Which shipped scores may stand beside a user's own: same settings, data, splits and numerics."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from simloss.leaderboard.board import Board, differences, is_baseline, is_shared, place_of
from simloss.metrics import measure
from simloss.report.names import listed, loss_label, method_name
from simloss.report.results import Record, Results, changed, grouped
from simloss.stats.estimates import ALPHA, DECIMALS, estimate

# On an exact board, another processor's rounding changes the accuracy of a minority of the splits,
# either way. Other random streams change nearly all. docs/leaderboard.md has the measurements.
_LEAST_SHARE_UNCHANGED = 0.3
_DRIFT_ALPHA = 0.001
_ADVICE = (
    "The rivals must be trained too: run your command without loss= and its settings, or with some "
    "such as loss=gce,sce, and then repeat it as it is."
)


def pair(board: Board, own: Results, shipped: Results | None) -> tuple[Results, list[str]]:
    """The user's runs with the shipped runs that pair with them, and notes on that.

    The user's own run of CE checks the shipped one, over all of a condition's data sets.
    """
    shipped = shipped or own.only([])
    originals = {place_of(run): run for run in shipped.records.values() if is_baseline(run)}
    places = grouped(own.records.values(), place_of)
    reasons = {place: _mismatch(runs, originals.get(place)) for place, runs in places.items()}
    changes: dict[str, list[float]] = defaultdict(list)
    for run in filter(is_baseline, own.records.values()):
        if not reasons[place := place_of(run)]:
            original = shipped.fits(originals[place]["run"])["accuracy"]
            changes[run["condition"]].extend((own.fits(run["run"])["accuracy"] - original).flat)
    drifts = {name: _drift(board, np.round(each, DECIMALS)) for name, each in changes.items()}
    reasons = {place: why or drifts[place[0]] for place, why in reasons.items()}

    lacking = defaultdict(list)
    for place, runs in places.items():
        if reasons[place] and sum(run["is_rival"] for run in runs) < len(board.losses):
            lacking[reasons[place]].append(runs[0])
    notes = [
        f"Not paired with shipped scores on {listed(run['dataset'] for run in runs)} under "
        f"{listed(run['condition'] for run in runs)}: {why}."
        for why, runs in lacking.items()
    ]
    if lacking:
        notes.append(_ADVICE)
    # A rival that the user has trained takes the place of its shipped run.
    trained = {(place_of(run), run["loss"]) for run in own.records.values() if run["is_rival"]}
    rivals = shipped.only(
        key
        for key, run in shipped.records.items()
        if reasons.get(place_of(run)) == "" and (place_of(run), run["loss"]) not in trained
    )
    records, scores = rivals.records | own.records, pd.concat([rivals.scores, own.scores])
    return Results.of(records.values(), scores, arrays=shipped.arrays | own.arrays), notes


def labelled(board: Board, results: Results, labels: Mapping[str, str]) -> Results:
    """With a label of its own for each loss and variant. `labels` goes by name or by label."""
    named, bearers = [], defaultdict(set)
    for run in results.records.values():
        usual, variant = method_name(run), run["loss"]
        label = labels.get(run["loss"], labels.get(usual, usual))
        if not run["is_rival"]:
            label += " (yours)" if usual in map(loss_label, board.losses) else ""
            variant = f"your {run['loss']} {changed(run, 'loss')}".strip()
        named.append((run, label, variant))
        bearers[label].add(variant)
    records = [
        run | {"label": f"{label} ({variant})" if len(bearers[label]) > 1 else label}
        for run, label, variant in named
    ]
    return Results.of(records, results.scores, arrays=results.arrays)


def _mismatch(runs: list[Record], original: Record | None) -> str:
    """`original` is the shipped CE of the runs' place. Reduced budgets have places of their own."""
    finished, setup = [run for run in runs if not run["failure"]], runs[0]["setup"]
    if original is None:
        return f"these runs have {listed(setup)}" if setup else "none ship for that"
    if not (rerun := next(filter(is_baseline, finished), None)):
        return "there is no run of CE to check this machine by"
    keys = differences(rerun, original, lambda key: is_shared(key) or key == "code")
    keys += [k for k in ("checksum", "splits_checksum") for x in finished if x[k] != original[k]]
    return f"the shipped CE has another {listed(keys)}" if keys else ""


def _drift(board: Board, changes: np.ndarray) -> str:
    """A GPU repeats no score, so there only a change that is large and significant counts."""
    low, high = estimate(changes).interval_at(_DRIFT_ALPHA if board.is_exact else ALPHA)
    is_significant = not low <= 0 <= high
    if board.is_exact:
        differs = is_significant or (changes == 0).mean() < _LEAST_SHARE_UNCHANGED
    else:
        differs = is_significant and abs(changes.mean()) > measure("accuracy").margin
    reason = (
        f"your CE's accuracy differs from the shipped one in {np.count_nonzero(changes)} of "
        f"{len(changes)} fits, and by {100 * changes.mean():+z.2f} points on average"
    )
    return reason if differs else ""
