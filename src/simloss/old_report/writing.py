"""Writing a report whole, or the items that are asked for by name."""

import fnmatch
from collections.abc import Sequence
from pathlib import PurePath

from simloss.errors import ConfigError, suggest
from simloss.old_report import overview
from simloss.old_report.build import Item, Report, paper_grids
from simloss.old_report.figures.style import Picture
from simloss.old_report.formats import markdown_text, printable, to_csv
from simloss.old_report.output import Output
from simloss.old_report.page import page
from simloss.old_report.table import Table
from simloss.old_report.verdicts import MOST_SENTENCES


def write_report(report: Report, output: Output) -> list[str]:
    """Write every item and the page, and return the findings."""
    items = [*report.items(), *(item for each in report.unlisted for item in each.items)]
    if not report.papers:  # scripts read these files, whatever the page shows
        items += report.paper_tables()
    images = {item.name: image for item in items if (image := output.write(item))}
    cells = overview.cells_table(paper_grids([*report.papers, *report.passed_over]))
    output.text("tables/published_cells.csv", to_csv(cells))
    findings = (
        report.findings if report.is_reference else [*_own_findings(report), *report.findings]
    )
    output.text("findings.md", "".join(f"- {markdown_text(line)}\n" for line in findings))
    output.text("index.html", page(report, images))
    output.remove_leftovers()
    return findings


def _own_findings(report: Report) -> list[str]:
    lines = []
    for each in report.verdicts:
        title, sentences = each.table.title, each.sentences
        if len(sentences) > MOST_SENTENCES:
            lines.append(f"{title}, {each.tally} See tables/{each.table.name}.md.")
        else:
            plain = len(report.verdicts) == 1 and title == "Verdicts under fair"
            lines += sentences if plain else [f"{line} ({title})" for line in sentences]
    return lines


def could_hold(names: Sequence[str], prefix: str) -> bool:
    """Whether items whose names start with `prefix` may be among those asked for."""
    return any("*" in name or "?" in name or _stem(name).startswith(prefix) for name in names)


def chosen(report: Report, name: str) -> list[Item]:
    """The items of this name or pattern, or else those of the page's section of this name."""
    unlisted = [item for each in report.unlisted for item in each.items]
    exact = [item for item in (*report.items(), *unlisted) if item.name == _stem(name)]
    matching = [item for item in report.items() if fnmatch.fnmatchcase(item.name, _stem(name))]
    section = [item for each in report.exhibits if each.name == name for item in each.items]
    return exact or matching or [*section]


def unknown_name(report: Report, name: str) -> ConfigError:
    if waiting := [each for each in report.exhibits if each.name == name]:
        return ConfigError(f"{name} has no run yet. This makes them: {waiting[0].command}")
    close = suggest(_stem(name), [item.name for item in report.items()])
    close = "" if close.startswith("Choose") else f" {close}"
    return ConfigError(
        f"These runs give no table or figure '{name}'.{close} --list names them all."
    )


def listing(report: Report) -> str:
    """A line for each item: its name, its kind and its title."""
    items = list(report.items())
    width = max((len(item.name) for item in items), default=0)
    kinds = {Table: "table", Picture: "figure"}
    return "\n".join(
        f"{item.name:<{width}}  {kinds.get(type(item), 'text'):<6}  {printable(item.title)}"
        for item in items
    )


def _stem(name: str) -> str:
    """A file's name does as well as its item's."""
    return PurePath(name).stem
