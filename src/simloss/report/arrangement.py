"""The user's order, labels and metrics, applied to a pivot."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from simloss.errors import ConfigError, suggest
from simloss.report.names import dataset_title, loss_label, method_name
from simloss.report.pivot import Line, Pivot, cells_frame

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
            if re.search(r",[\w-]+=", match[2]):
                raise ConfigError(f"--label {text}: put a space between two labels.")
            pairs[match[1].strip()] = match[2].strip()
        return cls(split_names(order), pairs, split_names(metrics))

    def check(self, pivots: Sequence[Pivot], *, labels_elsewhere: bool = False) -> None:
        """Refuse a name that would change nothing."""
        cells = (cell for pivot in pivots for cell in (*pivot.rows, *pivot.columns))
        known = {name for c in cells for name in (c.row, c.data, c.dataset, c.method, c.loss)}
        for flag, names, allowed in (
            ("--order", self.order, known),
            ("--label", () if labels_elsewhere else self.labels, known),
            ("--metric", self.metrics, {metric for pivot in pivots for metric in _metrics(pivot)}),
        ):
            if unknown := [name for name in names if name not in allowed]:
                advice = suggest(unknown[0], allowed - {""}) if allowed else f"Leave {flag} out."
                raise ConfigError(f"{flag}: these tables have no '{unknown[0]}'. {advice}")

    def applied(self, pivot: Pivot) -> Pivot:
        if not (self.order or self.labels or self.metrics):
            return pivot
        usual = {c.column: method_name(pivot.results[c.run]) for c in pivot.filled}
        rows = {
            r.row: self._renamed(r.row, r.dataset, dataset_title(r.dataset)) for r in pivot.rows
        }
        methods = {
            c.column: self._renamed(
                c.method, c.loss, usual.get(c.column, loss_label(c.loss, c.model))
            )
            for c in pivot.columns
        }
        columns = {
            c.column: methods[c.column] + (f" ({c.group})" if c.group else "")
            for c in pivot.columns
        }
        for names in (rows, columns):  # ranks and colours go by label
            seen: dict[str, str] = {}
            for old, new in names.items():
                if seen.setdefault(new, old) != old:
                    raise ConfigError(f"--label: {seen[new]} and {old} would both be '{new}'.")
        groups = [column.group for column in pivot.columns]
        ordered = sorted(
            pivot.columns, key=lambda c: (groups.index(c.group), self._place(c.method, c.loss))
        )

        def renamed(cell: Line) -> Line:
            return cell._replace(
                row=rows[cell.row],
                data=self._renamed(cell.data, cell.dataset, dataset_title(cell.dataset)),
                column=columns[cell.column],
                method=methods[cell.column],
                baseline=columns.get(cell.baseline, ""),
            )

        cells = cells_frame(
            renamed(pivot.at[row.row, column.column])._asdict()
            for row in sorted(pivot.rows, key=lambda r: self._place(r.row, r.data, r.dataset))
            for column in ordered
        )
        agreement = pivot.agreement
        if len(agreement):
            agreement = agreement.replace({"row": rows, "column": columns})
        metrics = [metric for metric in self.metrics if metric in _metrics(pivot)]
        return replace(pivot, cells=cells, agreement=agreement, metrics=metrics or pivot.metrics)

    def _place(self, *names: str) -> int:
        return next(
            (self.order.index(name) for name in names if name in self.order), len(self.order)
        )

    def _renamed(self, shown: str, name: str, usual: str) -> str:
        """A variant keeps what tells it from the others, unless it is named as it is shown."""
        label = self.labels.get(
            name, self.labels.get(usual) if shown.startswith(f"{usual},") else None
        )
        if shown in self.labels or label is None:
            return self.labels.get(shown, shown)
        whole_word = rf"(?<![\w-]){re.escape(usual)}(?![\w-])"
        text, found = re.subn(whole_word, lambda _: label, shown, count=1)
        return text if found else label


def split_names(texts: Iterable[str]) -> list[str]:
    names = (name.strip() for text in texts for name in _LISTED.findall(text))
    return [*dict.fromkeys(filter(None, names))]


def _metrics(pivot: Pivot) -> set[str]:
    """A paper's table is in that paper's metrics."""
    if pivot.paper:
        return set(pivot.metrics)
    stored = {name for cell in pivot.filled for name in pivot.results.fits(cell.run)}
    return {name for name in stored if not name.startswith("majority_")}
