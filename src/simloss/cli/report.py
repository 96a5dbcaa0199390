"""`simloss report`: tables, figures and index.html from stored results. It never trains."""

import argparse
import textwrap
from pathlib import Path

from simloss.errors import SimlossError
from simloss.locations import Locations
from simloss.store.store import Store


def _parser(locations: Locations) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "simloss report", description="Write tables, figures and index.html from stored results."
    )
    parser.add_argument(
        "--results", type=Path, default=locations.results, metavar="DIR", help="the store to read"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: <results>/report")
    parser.add_argument(
        "--config-dir", "-cd", type=Path, metavar="DIR", help="include the papers in DIR/paper/"
    )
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
    return parser


def main(arguments: list[str]) -> int:
    locations = Locations.from_environment()
    options = _parser(locations).parse_args(arguments)
    store, out = Store(options.results), options.out or options.results / "report"
    if options.reference is None and not any((store.root / "runs").glob("*.npz")):
        raise SimlossError(
            f"There are no runs in {store.root} yet: start with `simloss run`. In a checkout, "
            "`simloss report --from results/reference` shows the reference results."
        )
    from simloss.papers.loading import load_papers
    from simloss.report.build import write_report
    from simloss.report.reference import merge_into_reference, read_reference
    from simloss.report.sources import from_store

    papers = load_papers([options.config_dir] if options.config_dir else [])
    tables = [table for paper in papers for table in paper.tables.values()]
    if options.write_reference:
        added, passed_over = merge_into_reference(
            store, tables, options.write_reference, out / "cache"
        )
        print(f"Runs merged: {added}. Left out as smoke runs or for a local path: {passed_over}.\n")
        out = options.reference = options.write_reference
    if options.reference:
        evidence = read_reference(options.reference)
    else:
        evidence = from_store(store, tables, out / "cache", locations)
    for line in write_report(evidence, papers, out):
        print(textwrap.fill(f"- {line}", 100, subsequent_indent="  "))
    print(f"\nThe report: {out / 'index.html'}")
    return 0
