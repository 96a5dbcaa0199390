"""`simloss reproduce`: run a paper's tables and readings, and print its cells and verdicts."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from hydra.core.config_store import ConfigStore

from simloss.cli import run
from simloss.errors import ConfigError, SimlossError, check_known
from simloss.files import safe_name
from simloss.locations import Locations
from simloss.papers import sweeps
from simloss.papers.documents import paper_folders
from simloss.papers.loading import PaperFolder, open_folder
from simloss.report.formats import to_terminal, wrapped_lines
from simloss.report.loading import from_store, warn_of_stale
from simloss.report.output import Output
from simloss.report.paper import Assessment, assess, reproduction
from simloss.report.reading_views import readings_sections
from simloss.report.table import Table
from simloss.store.store import Store
from simloss.sweep.staleness import Staleness


def _parser() -> argparse.ArgumentParser:
    example = "In a checkout, try: simloss reproduce centre --config-dir examples/own_loss"
    parser = argparse.ArgumentParser("simloss reproduce", description=__doc__, epilog=example)
    add = parser.add_argument
    add("paper", help="psed, gl, ma2020, wang2024, or NAME for paper/NAME/ in the config folder")
    add("--table", action="append", default=[], metavar="N", help="only these: 1, or 1,2")
    add("--readings", nargs="?", const="both", metavar="search|check", help="only the readings")
    add("--config-dir", "-cd", type=Path, metavar="DIR", help="your own configs")
    add("overrides", nargs="*", help="as for `simloss run`: budget=smoke")
    return parser


def main(arguments: list[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    if "=" in (options.readings or ""):  # an override that follows the bare flag
        options.readings, options.overrides = "both", [options.readings, *options.overrides]
    folder = _folder(options.paper, options.config_dir)
    settings = dict(each.lstrip("+").partition("=")[::2] for each in options.overrides)
    paper, asked = folder.paper, [each for text in options.table for each in text.split(",")]
    _refuse_mistakes(folder, asked, options.readings, settings)
    results = settings.get("results_dir", "").strip("'\"") or Locations.from_environment().results
    store, whole = Store(Path(results).expanduser()), not asked and not options.readings
    tables = list(paper.own_tables.values()) if whole else [paper.tables[key] for key in asked]
    tables, narrowing = sweeps.narrowed(tables, settings)
    overrides = [each for each in options.overrides if each.partition("=")[0] not in narrowing]
    if options.config_dir:
        overrides = ["--config-dir", str(options.config_dir), *overrides]
    whole = whole and not narrowing
    stages = options.readings or ("both" if whole and "protocol" not in settings else "")

    def assessed() -> Assessment:
        return assess(paper, from_store(store, stale=Staleness(store).reason))

    succeeded, name = [], f"{safe_name(paper.key)}_readings"
    if tables:
        grids = {table.name: sweeps.of_table(folder, table) for table in tables}
        succeeded.append(_run(grids, overrides, folder.keys.studies if whole else []))
    overrides = [*overrides, "summary=false"]
    if paper.readings and stages in ("both", "search"):
        succeeded.append(_run({name: sweeps.of_search(folder, paper.readings)}, overrides))
    if paper.readings and stages in ("both", "check"):
        if (search := assessed().search) and search.closest:
            print(f"The closest reading: {search.closest}.", file=sys.stderr)
            check = sweeps.of_check(folder, paper.readings, search.closest)
            succeeded.append(_run({f"{name}_check": check}, overrides))
        else:
            print("No reading is checked until the search has run at full budget.", file=sys.stderr)
    if settings.get("dry_run", "").lower() != "true":
        _show(assessed(), store.root, with_readings=bool(stages))
    return 0 if all(succeeded) else 1


def _run(
    grids: dict[str, list[sweeps.Sweep]], overrides: list[str], studies: Sequence[str] = ()
) -> bool:
    """False if runs failed, as they may under an unstable reading; the rest still count."""
    for name, own in grids.items():
        ConfigStore.instance().store(f"reproduce_{name}", {"grids": own}, "experiment", "_global_")
    experiments = [*(f"reproduce_{name}" for name in grids), *studies]
    try:
        run.main([f"experiment={','.join(experiments)}", *overrides])
    except SimlossError as error:
        if isinstance(error, ConfigError) or {"fail_fast=true", "strict=true"} & set(overrides):
            raise
        print(f"error: {error}", file=sys.stderr)
        return False
    return True


def _folder(name: str, config_folder: Path | None) -> PaperFolder:
    folders = paper_folders([config_folder] if config_folder else [])
    key = name if name in folders else name.lower()
    check_known([key], folders, "paper, built in or in paper/ of the --config-dir")
    return open_folder(folders[key])


def _refuse_mistakes(
    folder: PaperFolder, tables: list[str], stages: str | None, settings: dict[str, str]
) -> None:
    paper = folder.paper
    if "experiment" in settings:
        raise ConfigError("A paper is its own experiment: leave experiment= out, or use --table.")
    check_known(tables, paper.tables, f"table of {paper.key}")
    check_known([stages or "both"], ["search", "check", "both"], "stage of --readings")
    if stages and not paper.readings:
        raise ConfigError(f"{paper.key} lists no readings. docs/papers.md shows how to add them.")


def _show(found: Assessment, results: Path, *, with_readings: bool) -> None:
    stale = {run["run"]: run["stale"] for table in found.pivots for run in table.runs}
    warn_of_stale(stale.values(), "this paper's tables")
    if with_readings and (items := [x for each in readings_sections(found) for x in each.items]):
        output = Output(results / "report")
        output.write(*items)
        tables = [to_terminal(item) for item in items if isinstance(item, Table)]
        print("", *tables, output.listing(), sep="\n\n")
    lines = [reproduction(found), *(f"{x.finding} {x.evidence}" for x in found.judgements)]
    print(f"\nVerdicts, from all the runs in {results}:")
    print(*wrapped_lines(f"- {line}" for line in lines), sep="\n")
