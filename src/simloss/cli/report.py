"""`simloss report`: tables, figures and index.html from stored results. It never trains."""

import argparse
import zlib
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from simloss.errors import ConfigError, SimlossError
from simloss.files import safe_name
from simloss.locations import Locations
from simloss.store.run import Cell, Run
from simloss.store.selection import Selection, select_runs
from simloss.store.store import Store

if TYPE_CHECKING:  # `--help` and a refusal need not wait for matplotlib
    from simloss.old_report.build import Report
    from simloss.old_report.descriptions import Description
    from simloss.old_report.evidence import Evidence
    from simloss.old_report.exhibits import Part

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
    locations = Locations.from_environment()
    options = _parser(locations).parse_args(arguments)
    selection = Selection.from_flags(options)
    options.leaderboard |= any(name.startswith("leaderboard") for name in options.only)
    _check(options)
    from simloss.metrics import printed_digits
    from simloss.old_report import writing
    from simloss.old_report.arrangement import Arrangement, split_names
    from simloss.old_report.build import assemble
    from simloss.old_report.figures.look import Look
    from simloss.old_report.formats import wrapped_lines
    from simloss.old_report.output import Output
    from simloss.papers.loading import load_papers

    arrangement = Arrangement.parse(options.order, options.label, options.metric)
    look, names = Look.read(options.style, options.width), split_names(options.only)
    papers = load_papers([options.config_dir] if options.config_dir else [])
    tables = [table for paper in papers for table in paper.tables.values()]
    board_runs = _leaderboard_runs(options, selection)
    evidence = _evidence(options, selection, tables, locations, {run.cell for run in board_runs})
    study = _study(selection)
    usual = options.results / "report" / ("sweeps" if study else "") / study
    folder = options.write_reference or options.out or usual
    output = Output(folder, look, study=study, metrics_together=options.metrics_together)

    def build(wanted: Callable[[str], bool] = lambda _: True) -> "Report":
        shown = wanted("leaderboard") or wanted("methods")  # it has a paragraph there
        return assemble(
            evidence,
            papers,
            arrangement=arrangement,
            extra=_leaderboard(options, board_runs, arrangement.labels) if shown else [],
            is_reference=bool(options.reference or options.write_reference) and not selection,
            study=str(selection),
            wanted=wanted,
        )

    with printed_digits(options.digits):
        if options.list:
            print(writing.listing(build()))
        elif names:
            report = build(partial(writing.could_hold, names))
            found = {name: writing.chosen(report, name) for name in names}
            if unknown := [name for name, items in found.items() if not items]:
                raise writing.unknown_name(build(), unknown[0])
            for item in {item.name: item for items in found.values() for item in items}.values():
                output.write(item)
            print(output.listing())
        else:
            findings = writing.write_report(build(), output)
            print("\n".join(wrapped_lines(f"- {line}" for line in findings)))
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


def _leaderboard_runs(options: argparse.Namespace, selection: Selection) -> list[Run]:
    from simloss.leaderboard.page import leaderboard_runs

    if options.reference:
        return []
    return leaderboard_runs(select_runs(Store(options.results), selection, arrays=False))


def _leaderboard(
    options: argparse.Namespace, runs: list[Run], labels: Mapping[str, str]
) -> "list[Part]":
    """With the reader's runs if they have any, and otherwise only where it is asked for."""
    from simloss.leaderboard.page import own_part, shipped_part

    folder = options.write_reference or options.reference
    if options.write_reference and options.leaderboard:
        (folder / _LEADERBOARD_MARK).write_text("The page shows the leaderboard of simloss.\n")
    if not folder and (own := own_part(Store(options.results), runs, labels)):
        return [own]
    shown = options.leaderboard or (folder and (folder / _LEADERBOARD_MARK).is_file())
    return [shipped_part(labels)] if shown else []


def _evidence(
    options: argparse.Namespace,
    selection: Selection,
    tables: "list[Description]",
    locations: Locations,
    left_out: set[Cell],
) -> "Evidence":
    from simloss.old_report.reference import merge_into_reference, read_reference
    from simloss.old_report.sources import from_store
    from simloss.sweep import ledger
    from simloss.sweep.staleness import Staleness

    store, cache = Store(options.results), (options.out or options.results / "report") / "cache"
    if options.write_reference:
        runs = (run for run in store.runs() if run.cell not in left_out)
        added, passed_over = merge_into_reference(
            store, tables, options.write_reference, cache, runs, Staleness(store).reason
        )
        print(f"Runs merged: {added}. Left out as smoke runs or for a local path: {passed_over}.\n")
    if folder := options.write_reference or options.reference:
        evidence = read_reference(folder)
        kept = selection.cells(Store(folder), [result.cell for result in evidence.results])
        evidence.results = [result for result in evidence.results if result.cell in kept]
    else:
        runs = (run for run in select_runs(store, selection) if run.cell not in left_out)
        evidence = from_store(store, tables, cache, locations, runs, Staleness(store).reason)
        typed = (entry.cell for _, entries in ledger.sweeps(store.root) for entry in entries)
        places = {cell: place for place, cell in enumerate(typed)}  # as the user listed them
        evidence.results.sort(key=lambda result: places.get(result.cell, len(places)))
    if selection and not (evidence.results or left_out):
        raise ConfigError(f"No run has {selection}. `simloss export` shows what the runs have.")
    return evidence


def _study(selection: Selection) -> str:
    """The name of a selection's own folder, so that it replaces no other's tables."""
    if len(selection.tags) == 1 and not selection.where:
        return safe_name(selection.tags[0])
    text = str(selection)
    return text and f"{safe_name(text)}-{zlib.crc32(text.encode()):08x}"
