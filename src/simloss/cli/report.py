"""`simloss report`: tables, figures and pages from stored results. It never trains."""

import argparse
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from simloss.errors import ConfigError, SimlossError
from simloss.files import safe_name
from simloss.locations import Locations
from simloss.store.run import Cell
from simloss.store.selection import Selection
from simloss.store.store import Store

if TYPE_CHECKING:  # `--help` and a refusal need not wait for matplotlib
    from simloss.report.paper import Paper
    from simloss.report.results import Results

_MOST_DIGITS = 8
_LEADERBOARD_MARK = "leaderboard.txt"  # in a reference folder whose page shows it
_PRESENTATION = ("style", "width", "digits", "order", "label", "metric", "metrics_together")


def _parser(locations: Locations) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "simloss report", description="Write tables, figures and index.html from stored results."
    )
    add, add_list = parser.add_argument, partial(parser.add_argument, action="extend", nargs="+")
    add("--results", type=Path, default=locations.results, metavar="DIR", help="the store to read")
    add("--out", type=Path, metavar="DIR", help="default: <results>/report, or a folder in it")
    add("--config-dir", "-cd", type=Path, metavar="DIR", help="include the papers in DIR/paper/")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--from",
        dest="reference",
        type=Path,
        metavar="DIR",
        help="read a reference folder, such as results/reference, in place of the store",
    )
    source.add_argument(
        "--write-reference",
        type=Path,
        metavar="DIR",
        help="merge the store's runs into a reference folder, and write the report there",
    )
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
    options = _parser(Locations.from_environment()).parse_args(arguments)
    selection = Selection.from_flags(options)
    options.leaderboard |= any(name.startswith("leaderboard") for name in options.only)
    _check(options)

    from simloss.leaderboard import page as leaderboard
    from simloss.metrics import printed_digits
    from simloss.papers.loading import load_papers
    from simloss.report import build
    from simloss.report.arrangement import Arrangement, split_names
    from simloss.report.figures.look import Look
    from simloss.report.formats import wrapped_lines
    from simloss.report.output import Output

    arrangement = Arrangement.parse(options.order, options.label, options.metric)
    look, names = Look.read(options.style, options.width), split_names(options.only)
    papers = load_papers([options.config_dir] if options.config_dir else [])
    reference = options.write_reference or options.reference
    if options.write_reference:
        _merge(Store(options.results), reference, papers, options.leaderboard)
    found = _read(reference, selection) if reference else _load(Store(options.results), selection)
    if selection and not found.records:
        raise ConfigError(f"No run has {selection}. `simloss export` shows what the runs have.")
    on_boards = found.only([] if reference else leaderboard.board_runs(found))
    others = found.only(key for key in found.records if key not in on_boards.records)
    shipped = options.leaderboard or bool(reference and (reference / _LEADERBOARD_MARK).is_file())
    study = _study(selection)
    usual = options.results / "report" / ("sweeps" if study else "") / study
    folder = options.write_reference or options.out or usual
    output = Output(folder, look, study=study, metrics_together=options.metrics_together)

    def assemble(wanted: Callable[[str], bool] = lambda _: True) -> build.Report:
        boards = []
        if wanted("leaderboard"):
            boards = leaderboard.pages(on_boards, arrangement.labels, shipped=shipped)
        return build.assemble(
            others,
            papers,
            arrangement=arrangement,
            boards=boards,
            is_reference=bool(reference) and not selection,
            selection=str(selection),
            wanted=wanted,
        )

    with printed_digits(options.digits):
        if options.list:
            print(build.listing(assemble()))
        elif names:
            report = assemble(partial(build.could_hold, names))
            if unknown := build.write_chosen(report, names, output):
                raise build.unknown_name(assemble(), unknown)
            print(output.listing())
        else:
            report = assemble()
            build.write_report(report, output)
            print("\n".join(wrapped_lines(f"- {line}" for line in report.findings)))
            print(f"\nThe report: {folder / 'index.html'}")
    return 0


def _check(options: argparse.Namespace) -> None:
    given = [name for name, value in vars(options).items() if value not in (None, [])]
    given = [name for name in given if getattr(options, name) is not False]
    conflicts = {
        "write_reference": ("tag", "where", "list", "only", *_PRESENTATION),
        "reference": ("tag",),
        "list": ("only",),
    }
    for first, others in conflicts.items():
        if first in given and (second := next((name for name in others if name in given), None)):
            flags = [f"--{name.replace('_', '-')}" for name in (first, second)]
            first_flag = "--from" if first == "reference" else flags[0]
            raise ConfigError(
                f"{first_flag} cannot be used with {flags[1]}. Leave one of them out."
            )
    if options.digits is not None and not 0 <= options.digits <= _MOST_DIGITS:
        raise ConfigError(f"--digits {options.digits}: give a number from 0 to {_MOST_DIGITS}.")
    needs_runs = options.write_reference or not (options.reference or options.leaderboard)
    if needs_runs and not any((options.results / "runs").glob("*.npz")):
        raise SimlossError(
            f"There are no runs in {options.results} yet: start with `simloss run`. In a checkout, "
            "`simloss report --from results/reference` shows the reference results."
        )


def _load(store: Store, selection: Selection) -> "Results":
    """In the order in which the user's sweeps listed them."""
    from simloss.report.loading import NEEDED_ARRAYS, from_store
    from simloss.report.results import cell_of
    from simloss.sweep import ledger
    from simloss.sweep.staleness import Staleness

    runs, failures = store.runs(arrays=NEEDED_ARRAYS), list(store.failures())
    if selection:
        cells = selection.cells(store, [Cell(**failure["cell"]) for failure in failures])
        runs = filter(None, map(store.get, sorted(cells)))
        failures = [failure for failure in failures if Cell(**failure["cell"]) in cells]
    found = from_store(store, runs, failures, Staleness(store).reason)
    typed = (entry.cell for _, entries in ledger.sweeps(store.root) for entry in entries)
    places = {cell: place for place, cell in enumerate(typed)}
    return found.only(
        sorted(found.records, key=lambda k: places.get(cell_of(found[k]), len(places)))
    )


def _read(folder: Path, selection: Selection) -> "Results":
    from simloss.report.reference import read_reference
    from simloss.report.results import cell_of

    found = read_reference(folder)
    cells = {key: cell_of(run) for key, run in found.records.items()}
    kept = selection.cells(Store(folder), cells.values())
    return found.only(key for key, cell in cells.items() if cell in kept)


def _merge(store: Store, folder: Path, papers: "Sequence[Paper]", with_leaderboard: bool) -> None:
    from simloss.leaderboard.page import board_runs
    from simloss.report import reference
    from simloss.report.figures.embeddings import embedding_map
    from simloss.report.loading import warn_of_stale

    stored = _load(store, Selection())
    on_boards = set(board_runs(stored))
    own = [run for key, run in stored.records.items() if key not in on_boards]
    new = stored.only(run["run"] for run in own if reference.belongs_in_reference(run))
    old = reference.read_reference(folder) if (folder / "runs.csv").is_file() else new.only([])
    if not (new.records or old.records):
        raise SimlossError(f"{store.root} has no run for a reference: smoke runs never go there.")
    warn_of_stale(new.runs["stale"], "the reference")
    merged = reference.merged(old, new)
    for table in (table for paper in papers for table in paper.tables.values()):
        for run in table.fill(merged).cells["run"] if "tsne" in table.shown["views"] else ():
            if run:
                embedding_map(merged, run)
    reference.write_reference(merged, folder)
    if with_leaderboard:
        (folder / _LEADERBOARD_MARK).write_text("The page shows the leaderboard of simloss.\n")
    left_out = len(own) - len(new.records)
    print(
        f"Runs merged: {len(new.records)}. Left out as smoke runs, failed or local: {left_out}.\n"
    )


def _study(selection: Selection) -> str:
    """The name of a selection's own folder, so that it replaces no other's tables."""
    if len(selection.tags) == 1 and not selection.where:
        return safe_name(selection.tags[0])
    text = str(selection)
    return text and f"{safe_name(text)}-{zlib.crc32(text.encode()):08x}"
