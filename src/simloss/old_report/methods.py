"""How a table's numbers were obtained, in words, from its runs' own facts."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from simloss.metrics import measure
from simloss.old_report import effects, ranking
from simloss.old_report.descriptions import STANDARD_LOSSES
from simloss.old_report.evidence import PACKAGES, Result
from simloss.old_report.grid import Grid
from simloss.old_report.names import dataset_title, listed, metric_in_text, protocol_notes, series
from simloss.stats.estimates import ALPHA
from simloss.store.run import parse_variant
from simloss.text import counted

_OPTIMIZERS = {"adam": "Adam", "adamw": "AdamW", "sgd": "SGD"}
_NAMES = {"python": "Python", "torch": "PyTorch", "numpy": "NumPy"}


@dataclass(frozen=True)
class Passage:
    name: str  # the stem of its files
    title: str
    paragraphs: list[str]


def protocol_sentence(*grids: Grid) -> str:
    """For a caption. Of several grids it leaves out the conditions, which their rows name."""
    sentences = []
    for grid in grids:
        condition = _by_dataset(grid, _condition) if len(grids) == 1 else ""
        parts = filter(None, (_by_dataset(grid, spell_splits), condition, _choices(grid)))
        sentences.append(f"Protocol {grid.description.protocol}: {'; '.join(parts)}.")
    return " ".join(dict.fromkeys(sentences))


def paragraph(grid: Grid) -> str:
    runs = _runs(grid)
    methods = [c.label for c in grid.contenders if any(grid.get(row, c) for row in grid.rows)]
    rows = [*map(grid.row_title, grid.independent_rows)]
    condition, training = _by_dataset(grid, _condition), _by_dataset(grid, _training)
    sentences = [
        f"We ran {series(methods, most=30)} with {series(run.cell.model for run in runs)} on "
        f"{counted(len(rows), 'data set')} ({listed(rows, 8)}).",
        f"Under the {grid.description.protocol} protocol, each method had "
        f"{_by_dataset(grid, spell_splits)}.",
        _sentence(condition),
        f"Networks were trained for {training}." if training else "",
        _sentence(_choices(grid)),
        _searched(grid),
        *(note for note in grid.fairness_notes() if note[0].isalpha()),  # the rest explain marks
        *_tests(grid),
        *_caveats(grid),
        f"The runs used {_software(runs)}.",
    ]
    return " ".join(filter(None, sentences))


def _runs(grid: Grid) -> list[Result]:
    return [result for row in grid.rows for result in grid.runs_in(row)]


def _by_dataset(grid: Grid, phrase: Callable[[Result], str]) -> str:
    """The phrase of most runs, then the others with the data sets or methods that have them."""
    places = defaultdict(list)
    for (row, column), result in grid.results.items():
        if not column.control and (text := phrase(result)):
            places[text].append((grid.row_title(row), column.label))
    if not places:
        return ""
    usual, *others = sorted(places, key=lambda text: -len(places[text]))
    usual_rows = {row for row, _ in places[usual]}

    def where(text: str) -> str:
        rows, methods = zip(*places[text], strict=True)
        if usual_rows.isdisjoint(rows):
            return f"on {listed(rows, 4)}"
        return f"for {listed(methods, 4)}" + f" on {listed(rows, 4)}" * (set(rows) != usual_rows)

    exceptions = "; ".join(f"{where(text)}, {text}" for text in others)
    return f"{usual} (but {exceptions})" if others else usual


def spell_splits(result: Result) -> str:
    facts, setup = result.facts, parse_variant(result.facts.setup)
    repeats = max(scores.shape[1] for scores in result.scores.values())
    seeds = f", with {repeats} seeds each" * (repeats > 1)
    if "test_fraction" not in setup:  # a reference folder of an earlier version
        return counted(result.splits, "split") + seeds
    count, test = result.splits, float(setup["test_fraction"])
    stratified = "stratified " * (facts.task == "classification")
    shares = f"{test:.0%} test"
    if setup["select_on"] == "validation" and setup["inner_folds"] == "0":
        validation = float(setup["validation_fraction"])
        shares = f"{1 - test - validation:.0%} training, {validation:.0%} validation, {shares}"
    if "split" in setup:
        text = "the parts that the data's own column gives" + f", {count} times" * (count > 1)
    elif facts.split_by == "time":
        text = f"{counted(count, 'split')} by time, tested on rows later than the training rows"
    elif setup["scheme"] == "folds":
        folds = max(round(1 / test), count)
        order = stratified if setup["shuffle"] == "True" else "unshuffled "
        text = (
            f"{count} of the folds of " * (count < folds) + f"{order}{folds}-fold cross-validation"
        )
    elif setup["scheme"] == "predefined":
        text = f"{counted(count, 'split')} (the official parts where there are any, else {shares})"
    else:
        about = "about " * bool(facts.split_by)
        text = f"{counted(count, f'{stratified}random split')} ({about}{shares})"
    text += ", with each group's rows kept together" * (facts.split_by == "group")
    for key, limited in (("max_rows", "rows"), ("max_train_rows", "training rows")):
        if key in setup:
            text += f", using at most about {int(setup[key]):,} {limited}"
    return text + seeds


def _condition(result: Result) -> str:
    setup, parts = parse_variant(result.facts.setup), []
    if noise := float(setup.get("noise", 0)):
        target = "the next class" if setup.get("pairs") == "True" else "another class"
        parts.append(f"of the training and validation labels, {noise:.0%} were flipped to {target}")
    if "imbalance" in setup:
        ratio = float(setup["imbalance"])
        parts.append(f"training classes were thinned toward an imbalance of {ratio:g} to 1")
    if "rows" in setup:
        parts.append(f"training was cut to about {setup['rows']} rows")
    return " and ".join(parts)


def _training(result: Result) -> str:
    setup, settings = parse_variant(result.facts.setup), parse_variant(result.facts.settings)
    if "trainer.epochs" not in settings:
        return ""
    size = settings.get("trainer.batch_size")
    text = counted(int(settings["trainer.epochs"]), "epoch")
    text += f" in batches of {size}" if size else " on full batches"
    if optimizer := setup.get("optimizer"):
        text += f" with {_OPTIMIZERS.get(optimizer, optimizer)}"
    if (schedule := setup.get("schedule", "constant")) != "constant":
        text += f" and a {schedule} schedule"
    return text


def _choices(grid: Grid) -> str:
    counts = [run.facts.candidates for run in _runs(grid)]
    fewest, most = min(counts, default=1), max(counts, default=1)
    count = f"{fewest} to {most}" if fewest < most else str(most)
    return _by_dataset(grid, lambda result: _choice(result, count))


def _choice(result: Result, candidates: str) -> str:
    facts, setup = result.facts, parse_variant(result.facts.setup)
    chosen = [f"the best of {candidates} candidates"] * (candidates != "1")
    chosen += ["the epoch"] * (setup.get("epoch") == "best" and facts.epochs > 1)
    if not chosen:
        return "settings were fixed beforehand" if setup else ""
    part = setup.get("select_on", protocol_notes(result.cell.protocol).held_out)
    if part == "validation" and int(setup.get("inner_folds", 0)):
        part = f"{setup['inner_folds']}-fold inner cross-validation"
    scope = {"split": " in each split", "run": " over all splits"}.get(setup.get("select_per", ""))
    verb = "were" if len(chosen) > 1 else "was"
    return (
        f"{series(chosen)} {verb} chosen by {part} {metric_in_text(facts.chosen_by)}{scope or ''}"
    )


def _searched(grid: Grid) -> str:
    methods: dict[str, dict[str, None]] = defaultdict(dict)
    for (_, column), result in grid.results.items():
        for name, values in parse_variant(result.facts.searched).items():
            if not column.control:
                methods[f"{name} in {{{values}}}"][column.label] = None
    everyone = {column.label for _, column in grid.results if not column.control}
    spelt = [
        text + f" for {series(labels)}" * (set(labels) != everyone)
        for text, labels in sorted(methods.items(), key=lambda item: -len(item[1]))
    ]
    return f"The candidates were the combinations of {'; '.join(spelt)}." if spelt else ""


def _tests(grid: Grid) -> Iterable[str]:
    description = grid.description
    metric, level = description.metrics[0], f"{1 - ALPHA:.0%}"
    yield f"We report test {series(map(metric_in_text, description.metrics))}."
    if description.champion:
        corrected = "corrected " * protocol_notes(description.protocol).corrected_test
        yield f"Wins are marked by a one-sided {corrected}paired t-test at {ALPHA:g}."
    if "gains" in description.views and grid.gains(metric):
        single = all(run.splits == 1 for run in _runs(grid))
        test = "a t-test over the seeds" if single else "Nadeau and Bengio's corrected t-test"
        over = ", and from a t-test over data sets" * (len(grid.independent_rows) > 1)
        yield (
            f"Paired gains have {level} intervals from {test} on each data set{over}; those "
            f"within {measure(metric).margin_in_words} count as equivalent."
        )
        if description.part == "own" and grid.baseline and grid.baseline.loss in STANDARD_LOSSES:
            yield "Verdicts are corrected for the number of comparisons (Bonferroni)."
    if "ranks" in description.views and ranking.average_ranks(grid, metric):
        yield f"Average ranks were compared by Friedman's and Nemenyi's tests at {ALPHA:g}."


def _caveats(grid: Grid) -> Iterable[str]:
    found = defaultdict(list)
    for (row, column), result in grid.results.items():
        for mark, text in grid.marks(row, column).items():
            found[mark].append(
                dataset_title(result.cell.dataset) if mark == effects.STAND_IN else text
            )
    wordings = {
        effects.STAND_IN: "Stand-in data took the place of {}.",
        effects.REDUCED: "The budget was reduced ({}).",
        effects.CHANGED: "Settings were off their defaults ({}).",
        effects.STALE: "Some runs are stale: their code or data has changed since.",
    }
    yield from (text.format(listed(found[mark])) for mark, text in wordings.items() if found[mark])
    yield from grid.description.notes if grid.description.part == "own" else ()


def _software(runs: list[Result]) -> str:
    versions: dict[str, set[str]] = defaultdict(set)
    for run in runs:
        for package, version in parse_variant(run.facts.versions).items():
            versions[package].add(version)
    spelt = [
        f"{_NAMES.get(package, package)} {' or '.join(sorted(versions[package]))}"
        for package in PACKAGES
        if package in versions
    ]
    hardware = series(run.facts.hardware or "unknown hardware" for run in runs)
    return f"{series(spelt) or 'software whose versions were not recorded'} on {hardware}"


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}." if clause else ""
