"""The user's order, labels and metrics, applied to a grid."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from simloss.errors import ConfigError, suggest
from simloss.old_report.descriptions import Heading
from simloss.old_report.grid import Grid
from simloss.old_report.names import dataset_title, loss_label

# A variant's label, such as `mine (loss.gamma=2, seed=1)`, has commas and signs of its own.
_LISTED = re.compile(r"(?:\([^)]*\)|[^,])+")
_LABELLED = re.compile(r"((?:\([^)]*\)|[^=])+)=(.*\S.*)")


@dataclass(frozen=True)
class Arrangement:
    """Losses and data sets go by their names or by the labels that tables give them."""

    order: Sequence[str] = ()  # these come first, and the others follow
    labels: Mapping[str, str] = field(default_factory=dict)
    metrics: Sequence[str] = ()

    @classmethod
    def parse(cls, order: list[str], labels: list[str], metrics: list[str]) -> "Arrangement":
        pairs = {}
        for text in labels:
            if not (match := _LABELLED.fullmatch(text)):
                raise ConfigError(f"Cannot read --label {text}. Write NAME=LABEL, as in mine=Ours.")
            pairs[match[1].strip()] = match[2].strip()
        for name, label in pairs.items():
            if re.search(r",[\w-]+=", label):
                raise ConfigError(f"--label {name}={label}: put a space between two labels.")
        return cls(split_names(order), pairs, split_names(metrics))

    def check(self, grids: Sequence[Grid], other_names: Collection[str] = ()) -> None:
        """Refuse a name that would change nothing."""
        known = {
            name
            for grid in grids
            for heading in (*grid.rows, *grid.columns)
            for name in _names(grid, heading)
        }
        for flag, names, allowed in (
            ("--order", self.order, known),
            ("--label", self.labels, known | set(other_names)),
            ("--metric", self.metrics, {metric for grid in grids for metric in _metrics(grid)}),
        ):
            for name in names:
                if name not in allowed:
                    advice = suggest(name, allowed) if allowed else f"Leave {flag} out."
                    raise ConfigError(f"{flag}: these tables have no '{name}'. {advice}")

    def applied(self, grid: Grid) -> Grid:
        if not (self.order or self.labels or self.metrics):
            return grid
        new = {row: self._row(grid, row) for row in grid.rows}
        new |= {column: self._column(grid, column) for column in grid.columns}
        new = {
            old: replace(each, against=new.get(old.against)) if old.against else each
            for old, each in new.items()
        }
        _refuse_equal_labels(grid, new)
        rows, columns = (
            [new[h] for h in self._ordered(grid, part)] for part in (grid.rows, grid.columns)
        )
        metrics = [metric for metric in self.metrics if metric in _metrics(grid)]

        def moved(old: Grid) -> Grid:
            description = replace(
                old.description,
                rows=rows,
                columns=columns,
                metrics=metrics or old.description.metrics,
                published={
                    (new.get(row, row), new.get(column, column), metric): printed
                    for (row, column, metric), printed in old.description.published.items()
                },
            )
            results = {(new[row], new[column]): run for (row, column), run in old.results.items()}
            alternative = moved(old.alternative) if old.alternative else None
            return replace(old, description=description, results=results, alternative=alternative)

        return moved(grid)

    def _ordered(self, grid: Grid, headings: list[Heading]) -> list[Heading]:
        groups = [heading.group for heading in headings]

        def place(heading: Heading) -> tuple[int, int]:
            named = (self.order.index(n) for n in _names(grid, heading) if n in self.order)
            return groups.index(heading.group), next(named, len(self.order))

        return sorted(headings, key=place)

    def _row(self, grid: Grid, row: Heading) -> Heading:
        title = self._relabelled(grid.row_title(row), row.dataset, dataset_title(row.dataset))
        return replace(row, title=title) if title else row

    def _column(self, grid: Grid, column: Heading) -> Heading:
        own = (r.facts.label for (_, c), r in grid.results.items() if c == column)
        usual = next(own, "") or loss_label(column.loss, column.model)
        label = self._relabelled(column.label, column.loss, usual)
        return replace(column, label=label, title=label) if label else column

    def _relabelled(self, shown: str, name: str, usual: str) -> str:
        """A variant keeps what tells it from the others, unless it is named as it is shown."""
        if shown in self.labels or name not in self.labels:
            return self.labels.get(shown, "")
        label = self.labels[name]
        whole_word = rf"(?<![\w-]){re.escape(usual)}(?![\w-])"
        text, found = re.subn(whole_word, lambda _: label, shown, count=1)
        return text if found else label


def split_names(texts: Iterable[str]) -> list[str]:
    names = (name.strip() for text in texts for name in _LISTED.findall(text))
    return [*dict.fromkeys(filter(None, names))]


def _names(grid: Grid, heading: Heading) -> list[str]:
    """The more exact comes first."""
    names = (
        (grid.row_title(heading), heading.dataset)
        if heading.dataset
        else (heading.label, heading.loss)
    )
    return [*filter(None, names)]


def _metrics(grid: Grid) -> set[str]:
    """A paper's table is in that paper's metrics."""
    if grid.description.part != "own":
        return set(grid.description.metrics)
    stored = {name for result in grid.results.values() for name in result.scores}
    return {name for name in stored if not name.startswith("majority_")}


def _refuse_equal_labels(grid: Grid, new: Mapping[Heading, Heading]) -> None:
    """Ranks and colours go by label, so two with one label would be taken for one."""
    seen: dict[tuple[bool, str, str], str] = {}
    for old, heading in new.items():
        before, after = _names(grid, old)[0], _names(grid, heading)[0]
        if (other := seen.setdefault((bool(old.dataset), old.group, after), before)) != before:
            raise ConfigError(f"--label: {other} and {before} would both be '{after}'. Change one.")
