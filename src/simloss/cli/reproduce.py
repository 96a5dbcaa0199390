"""`simloss reproduce`: run a paper's tables and readings, and print its cells and verdicts."""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path

from hydra.core.config_store import ConfigStore

from simloss.cli import run
from simloss.errors import ConfigError, SimlossError, suggest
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
    parser.add_argument(
        "paper", help="psed, gl, ma2020, wang2024, or NAME for paper/NAME/ in the config folder"
    )
    parser.add_argument(
        "--table", action="append", default=[], metavar="N", help="only these: 1, or 1,2"
    )
    parser.add_argument(
        "--readings",
        nargs="?",
        const="both",
        metavar="search|check",
        help="only the readings: the search among them, the check of the closest, or both",
    )
    parser.add_argument("--config-dir", "-cd", type=Path, metavar="DIR", help="your own configs")
    parser.add_argument("overrides", nargs="*", help="as for `simloss run`: budget=smoke")
    return parser


@dataclass
class _Runner:
    folder: PaperFolder
    arguments: list[str]  # for `simloss run`
    results: Path

    def register(self, name: str, grids: list[sweeps.Sweep]) -> str:
        experiment = f"reproduce_{name}"
        ConfigStore.instance().store(experiment, {"grids": grids}, "experiment", "_global_")
        return experiment

    def run(self, experiments: list[str], *overrides: str) -> bool:
        """False if runs failed, as they may under an unstable reading; the rest still count."""
        try:
            run.main([f"experiment={','.join(experiments)}", *self.arguments, *overrides])
        except ConfigError:
            raise
        except SimlossError as error:
            if "fail_fast=true" in self.arguments or "strict=true" in self.arguments:
                raise
            print(f"error: {error}", file=sys.stderr)
            return False
        return True

    def assess(self) -> Assessment:
        store = Store(self.results)
        return assess(self.folder.paper, from_store(store, stale=Staleness(store).reason))


def main(arguments: list[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    if "=" in (options.readings or ""):  # an override that follows the bare flag
        options.readings, options.overrides = "both", [options.readings, *options.overrides]
    folder = _folder(options.paper, options.config_dir)
    paper, settings = (
        folder.paper,
        dict(o.lstrip("+").partition("=")[::2] for o in options.overrides),
    )
    asked = [each for text in options.table for each in text.split(",")]
    _refuse_mistakes(folder, asked, options.readings, settings)
    results = settings.get("results_dir", "").strip("'\"") or Locations.from_environment().results
    flags = ["--config-dir", str(options.config_dir)] if options.config_dir else []
    whole = not asked and not options.readings
    tables = list(paper.own_tables.values()) if whole else [paper.tables[key] for key in asked]
    tables, narrowing = sweeps.narrowed(tables, settings)
    overrides = [each for each in options.overrides if each.partition("=")[0] not in narrowing]
    runner = _Runner(folder, [*flags, *overrides], Path(results).expanduser())

    whole = whole and not narrowing
    stages = options.readings or ("both" if whole and "protocol" not in settings else "")
    succeeded = []
    if tables:
        experiments = [runner.register(t.name, sweeps.of_table(folder, t)) for t in tables]
        succeeded.append(runner.run([*experiments, *(folder.keys.studies if whole else [])]))
    if paper.readings and stages in ("both", "search"):
        grids = sweeps.of_search(folder, paper.readings)
        name = runner.register(f"{safe_name(paper.key)}_readings", grids)
        succeeded.append(runner.run([name], "summary=false"))
    if paper.readings and stages in ("both", "check"):
        search = runner.assess().search
        if search and search.closest:
            print(f"The closest reading: {search.closest}.", file=sys.stderr)
            grids = sweeps.of_check(folder, paper.readings, search.closest)
            name = runner.register(f"{safe_name(paper.key)}_readings_check", grids)
            succeeded.append(runner.run([name], "summary=false"))
        else:
            print("No reading is checked until the search has run at full budget.", file=sys.stderr)
    if settings.get("dry_run", "").lower() != "true":
        found = runner.assess()
        stale = {run["run"]: run["stale"] for table in found.pivots for run in table.runs}
        warn_of_stale(stale.values(), "this paper's tables")
        if stages:
            _show_readings(found, runner.results)
        print(f"\nVerdicts, from all the runs in {runner.results}:\n{_verdicts(found)}")
    return 0 if all(succeeded) else 1


def _folder(name: str, config_folder: Path | None) -> PaperFolder:
    folders = paper_folders([config_folder] if config_folder else [])
    key = name if name in folders else name.lower()
    if key not in folders:
        own = f"Your own is paper/{name}/paper.yaml in a folder named by --config-dir."
        raise ConfigError(f"There is no paper '{name}'. {suggest(key, folders)} {own}")
    return open_folder(folders[key])


def _refuse_mistakes(
    folder: PaperFolder, tables: list[str], stages: str | None, settings: dict[str, str]
) -> None:
    paper = folder.paper
    if "experiment" in settings:
        raise ConfigError("A paper is its own experiment: leave experiment= out, or use --table.")
    if unknown := [key for key in tables if key not in paper.tables]:
        known = ", ".join(paper.tables)
        raise ConfigError(f"{paper.key} has no table '{unknown[0]}'. It has {known}.")
    if stages not in (None, "both", "search", "check"):
        raise ConfigError(f"--readings takes search, check or nothing, not '{stages}'.")
    if stages and not paper.readings:
        raise ConfigError(f"{paper.key} lists no readings. docs/papers.md shows how to add them.")


def _show_readings(found: Assessment, results: Path) -> None:
    output = Output(results / "report")
    for item in (item for section in readings_sections(found) for item in section.items):
        output.write(item)
        if isinstance(item, Table):
            print(f"\n{to_terminal(item)}")
    if output.written:
        print(f"\n{output.listing()}")


def _verdicts(found: Assessment) -> str:
    lines = [reproduction(found)]
    lines += [f"{each.finding} {each.evidence}" for each in found.judgements]
    return "\n".join(wrapped_lines(f"- {line}" for line in lines))
