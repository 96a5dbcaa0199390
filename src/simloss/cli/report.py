"""`simloss report`: tables, figures and pages from stored results. It never trains."""

import argparse
import zlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from simloss.errors import ConfigError, SimlossError
from simloss.files import safe_name
from simloss.leaderboard import page as leaderboard
from simloss.locations import Locations
from simloss.metrics import printed_digits
from simloss.papers.loading import load_papers
from simloss.report import reference
from simloss.report.arrangement import Arrangement, split_names
from simloss.report.build import assemble
from simloss.report.figures.embeddings import embedding_map
from simloss.report.figures.look import Look
from simloss.report.formats import printable, wrapped_lines
from simloss.report.loading import from_store, warn_of_stale
from simloss.report.output import Output
from simloss.report.paper import Paper
from simloss.report.results import Results, cell_of
from simloss.store.run import Cell
from simloss.store.selection import Selection
from simloss.store.store import Store
from simloss.sweep import ledger
from simloss.sweep.staleness import Staleness

_MOST_DIGITS = 8
_LEADERBOARD_MARK = "leaderboard.txt"  # in a reference folder whose page shows it
_FOR_A_REFERENCE = {"write_reference", "results", "config_dir", "leaderboard"}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "simloss report", description="Write tables, figures and index.html from stored results."
    )
    add, add_list = parser.add_argument, partial(parser.add_argument, action="extend", nargs="+")
    results = Locations.from_environment().results
    add("--results", type=Path, default=results, metavar="DIR", help="the store to read")
    add("--out", type=Path, metavar="DIR", help="default: <results>/report, or a folder in it")
    add("--config-dir", "-cd", type=Path, metavar="DIR", help="include the papers in DIR/paper/")
    source = partial(parser.add_mutually_exclusive_group().add_argument, type=Path, metavar="DIR")
    source("--from", dest="reference", help="read a reference folder in place of the store")
    source("--write-reference", help="merge the store's runs into one, and write the report there")
    add("--leaderboard", action="store_true", help="include the one that ships with simloss")
    Selection.add_flags(parser)
    add("--list", action="store_true", help="name the tables and figures, and write nothing")
    add_list("--only", default=[], metavar="NAME", help="write only these; * matches any text")
    add("--style", metavar="FILE", help="a .mplstyle file for the figures")
    add("--width", type=float, metavar="INCHES", help="of each figure, and at most of each table")
    add("--digits", type=int, metavar="N", help="decimals of the scores")
    add_list("--order", default=[], metavar="NAME", help="losses and data sets that come first")
    add_list("--label", default=[], metavar="NAME=LABEL", help="rename a loss or a data set")
    add_list("--metric", default=[], metavar="NAME", help="show these; verdicts are on the first")
    add("--metrics-together", action="store_true", help="one LaTeX table for all of the metrics")
    return parser


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    options.leaderboard |= any(name.startswith("leaderboard") for name in options.only)
    _check(options)
    store, selection = Store(options.results), Selection.from_flags(options)
    arrangement = Arrangement.parse(options.order, options.label, options.metric)
    look, study = Look.read(options.style, options.width), _study(selection)
    papers = load_papers([options.config_dir] if options.config_dir else [])
    if options.write_reference:
        _merge(store, options.write_reference, papers, options.leaderboard)
    source = options.write_reference or options.reference
    found = _read(source, selection) if source else _load(store, selection)
    if selection and not found.records:
        raise ConfigError(f"No run has {selection}. `simloss export` shows what the runs have.")
    on_boards = found.only([] if source else leaderboard.board_runs(found))
    shipped = options.leaderboard or bool(source and (source / _LEADERBOARD_MARK).is_file())
    usual = options.results / "report" / ("sweeps" if study else "") / study
    folder = options.write_reference or options.out or usual
    output = Output(folder, look, study, options.metrics_together)
    with printed_digits(options.digits):
        report = assemble(
            found.only(key for key in found.records if key not in on_boards.records),
            papers,
            arrangement=arrangement,
            boards=leaderboard.pages(on_boards, arrangement.labels, shipped=shipped),
            is_reference=bool(source) and not selection,
            selection=str(selection),
        )
        if options.list:
            for name, title in report.titles.items():
                print(f"{name:<48}  {printable(title)}")
        elif options.only:
            report.write_only(split_names(options.only), output)
            print(output.listing())
        else:
            report.write(output)
            print("\n".join(wrapped_lines(f"- {line}" for line in report.findings)))
            print(f"\nThe report: {folder / 'index.html'}")
    return 0


def _check(options: argparse.Namespace) -> None:
    usual = vars(_parser().parse_args([]))
    given = {name for name, value in vars(options).items() if value != usual[name]}
    if "write_reference" in given and given - _FOR_A_REFERENCE:
        raise ConfigError("--write-reference takes only --results, --config-dir and --leaderboard.")
    if {"reference", "tag"} <= given or {"list", "only"} <= given:
        raise ConfigError("--from cannot be used with --tag, nor --list with --only.")
    if options.digits is not None and not 0 <= options.digits <= _MOST_DIGITS:
        raise ConfigError(f"--digits {options.digits}: give a number from 0 to {_MOST_DIGITS}.")
    needs_runs = options.write_reference or not (options.reference or options.leaderboard)
    if needs_runs and not any((options.results / "runs").glob("*.npz")):
        raise SimlossError(
            f"There are no runs in {options.results} yet: start with `simloss run`. In a checkout, "
            "`simloss report --from results/reference` shows the reference results."
        )


def _read(folder: Path, selection: Selection) -> Results:
    found = reference.read_reference(folder)
    chosen = selection.cells(Store(folder), map(cell_of, found.records.values()))
    return found.only(key for key, run in found.records.items() if cell_of(run) in chosen)


def _load(store: Store, selection: Selection) -> Results:
    """In the order in which the user's sweeps listed them."""
    runs, failed = store.runs(), {Cell(**each["cell"]): each for each in store.failures()}
    if selection:
        cells = selection.cells(store, failed)
        runs = (run for run in runs if run.cell in cells)
        failed = {cell: failure for cell, failure in failed.items() if cell in cells}
    found = from_store(store, runs, failed.values(), Staleness(store).reason)
    typed = (entry.cell for _, entries in ledger.sweeps(store.root) for entry in entries)
    places = {cell: place for place, cell in enumerate(typed)}
    order = {key: places.get(cell_of(run), len(places)) for key, run in found.records.items()}
    return found.only(sorted(order, key=order.__getitem__))


def _merge(store: Store, folder: Path, papers: Sequence[Paper], with_leaderboard: bool) -> None:
    stored = _load(store, Selection())
    on_boards = set(leaderboard.board_runs(stored))
    own = [run for key, run in stored.records.items() if key not in on_boards]
    new = stored.only(run["run"] for run in own if reference.belongs_in_reference(run))
    old = reference.read_reference(folder) if (folder / "runs.csv").is_file() else new.only([])
    if not (new.records or old.records):
        raise SimlossError(f"{store.root} has no run for a reference: smoke runs never go there.")
    warn_of_stale((run["stale"] for run in new.records.values()), "the reference")
    merged = reference.merged(old, new)
    mapped = (t for paper in papers for t in paper.tables.values() if "tsne" in t.shown["views"])
    for run in filter(None, (run for table in mapped for run in table.fill(merged).cells["run"])):
        embedding_map(merged, run)  # which keeps it in `arrays`
    reference.write_reference(merged, folder)
    if with_leaderboard:
        (folder / _LEADERBOARD_MARK).write_text("The page shows the leaderboard of simloss.\n")
    print(f"Merged {len(new.records)} of {len(own)} runs: smoke, failed and local ones stay out.\n")


def _study(selection: Selection) -> str:
    """The name of a selection's own folder, so that it replaces no other's tables."""
    if len(selection.tags) == 1 and not selection.where:
        return safe_name(selection.tags[0])
    text = str(selection)
    return text and f"{safe_name(text)}-{zlib.crc32(text.encode()):08x}"
