"""What weakens a comparison. Every caption and verdict carries these sentences.

The functions take lines of `runs`. A line's `title` and `label`, if given, name its data set and
its method.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

from simloss.report.names import data_name, listed, method_name, protocol_notes, series
from simloss.report.results import Record, grouped

STAND_IN, REDUCED, CHANGED, STALE, ONE_CLASS = "†", "‡", "§", "!", "¶"
_MOST_WARNINGS = 6


def marks(run: Record) -> dict[str, str]:
    """The marks that a run carries in any table, with their meanings."""
    found = {
        STAND_IN: run["origin"] != "original" and "stand-in data",
        REDUCED: run["budget"] != "full" and f"budget={run['budget']}",
        STALE: run["stale"] and "stale",
    }
    return {mark: meaning for mark, meaning in found.items() if meaning}


def marks_in_title(runs: Iterable[Record]) -> str:
    """For a figure, which is copied without its caption."""
    found = listed(f"{mark} {meaning}" for run in runs for mark, meaning in marks(run).items())
    return f" [{found}]" if found else ""


def chosen(run: Record) -> list[str]:
    """What the held-out rows chose."""
    has_epochs = run.get("trainer.epochs", 0) > 1 and run.get("protocol.epoch") == "best"
    return [*(["settings"] if run["candidates"] > 1 else []), *(["epoch"] if has_epochs else [])]


def chooses_on(run: Record) -> str:
    return run.get("protocol.select_on") or protocol_notes(run["protocol"]).held_out


def described(
    runs: Sequence[Record], phrases: Callable[[Record], Iterable[str]], most: int = 4
) -> list[str]:
    """Each phrase once. Unless all runs have it, a bracket follows, as "(for GCE on Yeast)"."""
    datasets, found = [*map(data_name, runs)], []
    said = ((text, run) for run in runs for text in phrases(run) if text)
    for text, pairs in grouped(said, lambda pair: pair[0]).items():
        some = [run for _, run in pairs]
        own, scope = dict.fromkeys(map(data_name, some)), []
        if len(some) < sum(name in own for name in datasets):
            scope.append(f"for {series(map(method_name, some), most=most)}")
        if own.keys() != set(datasets):
            scope.append(f"on {series(own, most=most)}")
        found.append(f"{text} ({' '.join(scope)})" if scope else text)
    return found


def caveats(runs: Sequence[Record]) -> list[str]:
    """Whole sentences, each naming the runs that it is about unless it is about all."""
    warnings = described(runs, lambda run: (f"Warning: {x.rstrip('.')}" for x in run["warnings"]))
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [f"There are {len(warnings) - _MOST_WARNINGS} more warnings"]
    flaws = dict.fromkeys(protocol_notes(run["protocol"]).flaw for run in runs)
    found = [*described(runs, _of_run), *warnings, *_of_rows(runs)]
    return [*(f"{text}." for text in found), *filter(None, flaws)]


def _of_run(run: Record) -> Iterator[str]:
    if run["failure"]:
        cause = run["failure"].strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        yield "Training diverged" if run["diverged"] else f"A run failed: {cause}"
        return
    note = run["note"].rstrip(".")
    yield note if run["origin"] == "original" else f"{STAND_IN} Stand-in data: {note}".rstrip(": ")
    if run["budget"] != "full":
        yield f"{REDUCED} The budget is reduced, to budget={run['budget']}"
    if run["stale"]:
        yield f"{STALE} A run is stale, so run it again: {run['stale'].rstrip('.')}"
    if chooses_on(run) == "test":
        if chosen(run):
            yield f"The test rows chose the {series(chosen(run))}, which flatters the scores"
    elif not chosen(run) and _holds_rows_out(run):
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
    by_data = grouped((run for run in runs if not run["failure"]), data_name)
    if idle := [name for name, some in by_data.items() if all(run["one_class"] for run in some)]:
        yield f"{ONE_CLASS} Every method only predicts the largest class on {series(idle)}"
    for some in by_data.values():
        if len(counts := grouped(some, lambda run: run["candidates"])) > 1:
            each = (f"{n} for {listed(map(method_name, counts[n]), 3)}" for n in sorted(counts))
            yield f"The numbers of candidates are unequal, which favours more: {'; '.join(each)}"
            return
