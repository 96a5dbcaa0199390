"""The tables with which a sweep ends: one set for each experiment and tag."""

import pkgutil
from collections import defaultdict
from pathlib import Path

from simloss.errors import DataUnavailableError, IncompatibleError
from simloss.papers.loading import load_papers
from simloss.report.summary import summarise
from simloss.store.run import Cell
from simloss.sweep.announcing import problems
from simloss.sweep.planning import Point


def print_summaries(points: list[Point], failed: set[Cell], config_folders: list[Path]) -> None:
    unavailable = {c.dataset: why for c, why in problems(points, DataUnavailableError).items()}
    sweeps = defaultdict(list)
    for point in points:
        if not isinstance(point.problem, IncompatibleError):
            sweeps[point.asked.choices["experiment"], "+".join(point.options.tags)].append(point)
    for (experiment, tag), own in sweeps.items():
        # A failed cell may still hold a run of older code, which must not pass for this one.
        sound = [point for point in own if point.cell not in failed]
        if summariser := own[0].asked.config["summariser"]:
            jobs = [point.job for point in own if point.job]
            print(pkgutil.resolve_name(summariser)(jobs, tag or None))
        elif sound:
            text = summarise(
                own[0].options.locations().results,
                [point.cell for point in sound],
                load_papers(config_folders if experiment else []),
                experiment=experiment or None,
                unavailable=unavailable,
                tag=tag or None,
                failed=[point.cell for point in own if point.cell in failed],
            )
            print(text)
