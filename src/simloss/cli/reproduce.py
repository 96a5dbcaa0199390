"""`simloss reproduce`: run a paper's tables, and print their cells and its verdicts."""

import argparse
import textwrap
from pathlib import Path

from hydra.core.config_store import ConfigStore

from simloss.cli import run
from simloss.errors import ConfigError, suggest
from simloss.locations import Locations
from simloss.papers.documents import paper_folders
from simloss.papers.loading import Sweep, open_folder
from simloss.report.evidence import Evidence, digest
from simloss.report.formats import printable
from simloss.report.paper import Paper, assess, reproduction
from simloss.store.store import Store


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("simloss reproduce", description=__doc__)
    parser.add_argument("paper", help="psed, gl, or NAME for paper/NAME/ in the config folder")
    parser.add_argument(
        "--table", action="append", default=[], metavar="N", help="only these: 1, or 1,2"
    )
    parser.add_argument("--config-dir", "-cd", type=Path, metavar="DIR", help="your own configs")
    parser.add_argument("overrides", nargs="*", help="as for `simloss run`: budget=smoke")
    return parser


def main(arguments: list[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    folders = paper_folders([options.config_dir] if options.config_dir else [])
    key = options.paper if options.paper in folders else options.paper.lower()
    if key not in folders:
        own = f"Your own is paper/{options.paper}/paper.yaml in a folder named by --config-dir."
        raise ConfigError(f"There is no paper '{options.paper}'. {suggest(key, folders)} {own}")
    settings = dict(text.lstrip("+").partition("=")[::2] for text in options.overrides)
    if "experiment" in settings:
        raise ConfigError("A paper is its own experiment: leave experiment= out, or use --table.")
    folder = open_folder(folders[key])
    paper = folder.paper
    asked = [each for text in options.table for each in text.split(",")]
    if unknown := [each for each in asked if each not in paper.tables]:
        raise ConfigError(f"{key} has no table '{unknown[0]}'. It has {', '.join(paper.tables)}.")

    tables = [paper.tables[each] for each in dict.fromkeys(asked)] or paper.own_tables.values()
    experiments = [_register(each.name, folder.sweeps([each])) for each in tables]
    experiments += [] if asked else folder.keys.studies
    flags = ["--config-dir", str(options.config_dir)] if options.config_dir else []
    run.main([*flags, f"experiment={','.join(experiments)}", *options.overrides])
    if settings.get("dry_run", "").lower() != "true":
        results = settings.get("results_dir", "").strip("'\"")
        print(_verdicts(paper, Path(results or Locations.from_environment().results).expanduser()))
    return 0


def _register(table: str, sweeps: list[Sweep]) -> str:
    name = f"reproduce_{table}"
    ConfigStore.instance().store(name, {"grids": sweeps}, "experiment", "_global_")
    return name


def _verdicts(paper: Paper, results: Path) -> str:
    found = assess(paper, Evidence([digest(each) for each in Store(results).runs()]))
    lines = [reproduction(found)]
    for each in found.judgements:
        lines.append(f"{each.sentence()} {each.as_published.basis}")
    wrapped = [textwrap.fill(f"- {printable(line)}", 100, subsequent_indent="  ") for line in lines]
    return "\n".join([f"\nVerdicts, from all the runs in {results}:", *wrapped])
