"""What weakens a comparison. Every caption and verdict carries these sentences.

The functions take lines of `runs`. A line's `title` and `label`, if given, name its data set and
its method.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from simloss.report.names import data_name, listed, method_name, protocol_notes, series
from simloss.report.results import Record

STAND_IN, REDUCED, CHANGED, STALE, ONE_CLASS = "†", "‡", "§", "!", "¶"
_MOST_WARNINGS = 6


def marks(run: Record) -> dict[str, str]:
    """The marks that a run carries in any table, with their meanings."""
    found = {}
    if run["origin"] != "original":
        found[STAND_IN] = "stand-in data"
    if run["budget"] != "full":
        found[REDUCED] = f"budget={run['budget']}"
    if run["stale"]:
        found[STALE] = "stale"
    return found


def chosen(run: Record) -> list[str]:
    """What the held-out rows chose."""
    has_epochs = run.get("trainer.epochs", 0) > 1 and run.get("protocol.epoch") == "best"
    return [
        name for name, was in (("settings", run["candidates"] > 1), ("epoch", has_epochs)) if was
    ]


def chooses_on(run: Record) -> str:
    return run.get("protocol.select_on") or protocol_notes(run["protocol"]).held_out


def caveats(runs: Sequence[Record]) -> list[str]:
    """Whole sentences, each naming the runs that it is about unless it is about all."""
    affected: dict[str, list[Record]] = defaultdict(list)
    warned: dict[str, list[Record]] = defaultdict(list)
    for run in runs:
        for text in _of_run(run):
            affected[text].append(run)
        for text in run["warnings"]:
            warned[f"Warning: {text.rstrip('.')}"].append(run)
    shown = affected | dict(list(warned.items())[:_MOST_WARNINGS])
    found = [f"{text}{_scope(some, runs)}." for text, some in shown.items()]
    if rest := [run for text in list(warned)[_MOST_WARNINGS:] for run in warned[text]]:
        found.append(f"There are {len(warned) - _MOST_WARNINGS} more warnings{_scope(rest, runs)}.")
    flaws = (protocol_notes(run["protocol"]).flaw for run in runs)
    return [*found, *_of_rows(runs), *filter(None, dict.fromkeys(flaws))]


def _of_run(run: Record) -> Iterator[str]:
    if run["failure"]:
        cause = run["failure"].strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        yield "Training diverged" if run["diverged"] else f"A run failed: {cause}"
        return
    note = run["note"].rstrip(".")
    if run["origin"] != "original":
        yield f"{STAND_IN} Stand-in data" + (f": {note}" if note else "")
    elif note:
        yield note
    if run["budget"] != "full":
        yield f"{REDUCED} The budget is reduced, to budget={run['budget']}"
    if run["stale"]:
        yield f"{STALE} A run is stale, so run it again: {run['stale'].rstrip('.')}"
    if chosen(run) and chooses_on(run) == "test":
        what = "The epoch was" if "epoch" in chosen(run) else "Settings were"
        what = "Settings and epoch were" if len(chosen(run)) > 1 else what
        yield f"{what} chosen on the test rows, which flatters the scores"
    if not chosen(run) and chooses_on(run) != "test" and _holds_rows_out(run):
        yield "The validation rows were held out of training, though they chose nothing"
    if run["seeds_only"]:
        yield "Intervals cover the seeds only, and not the choice of test rows"
    if "dataset.group" in run:
        yield "Splits keep each group's rows together, so scores are for new groups"
    if "dataset.time" in run and run["splits"] > 1:
        yield "Splits test on successive periods, so intervals do not cover a later drift"


def _holds_rows_out(run: Record) -> bool:
    return bool(run.get("protocol.validation_fraction")) and not run.get("protocol.inner_folds")


def _of_rows(runs: Sequence[Record]) -> Iterator[str]:
    by_data = defaultdict(list)
    for run in runs:
        if not run["failure"]:
            by_data[data_name(run)].append(run)
    if idle := [name for name, some in by_data.items() if all(run["one_class"] for run in some)]:
        yield f"{ONE_CLASS} Every method only predicts the largest class on {series(idle)}."
    for some in by_data.values():
        methods = defaultdict(list)
        for run in some:
            methods[run["candidates"]].append(method_name(run))
        if len(methods) > 1:
            counts = "; ".join(f"{n} for {listed(methods[n], 3)}" for n in sorted(methods))
            yield f"The numbers of candidates are unequal, which favours more: {counts}."
            return


def _scope(some: Iterable[Record], runs: Sequence[Record]) -> str:
    return f" ({text})" if (text := scope(list(some), runs)) else ""


def scope(some: Sequence[Record], runs: Sequence[Record]) -> str:
    """Tells some runs from the others, as in "for GCE on Yeast"; empty if they are all."""
    datasets, methods = [*map(data_name, some)], [*map(method_name, some)]
    on_data = set(datasets)
    parts = []
    if len(some) < sum(data_name(run) in on_data for run in runs):
        parts.append(f"for {series(methods, most=4)}")
    if on_data != set(map(data_name, runs)) or any(run["failure"] for run in some):
        parts.append(f"on {series(datasets, most=4)}")
    return " ".join(parts)
