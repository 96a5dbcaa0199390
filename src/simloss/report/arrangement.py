"""The user's order, labels and metrics, applied to a pivot."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from simloss.errors import ConfigError, check_known
from simloss.report.names import dataset_title, loss_label
from simloss.report.pivot import Pivot, cells_frame

# A variant's label, such as `mine (loss.gamma=2, seed=1)`, has commas and signs of its own.
_LISTED = re.compile(r"(?:\([^)]*\)|[^,])+")
_LABELLED = re.compile(r"((?:\([^)]*\)|[^=])+)=(?!.*,[\w-]+=)(.*\S.*)")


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
                raise ConfigError(f"Cannot read --label {text}. Write NAME=LABEL NAME=LABEL.")
            pairs[match[1].strip()] = match[2].strip()
        return cls(split_names(order), pairs, split_names(metrics))

    def check(self, pivots: Sequence[Pivot], *, labels_elsewhere: bool = False) -> None:
        """Refuse a name that would change nothing."""
        cells = (cell for pivot in pivots for cell in (*pivot.rows, *pivot.columns))
        known = {name for c in cells for name in (c.row, c.data, c.dataset, c.method, c.loss)}
        named = [*self.order, *(() if labels_elsewhere else self.labels)]
        check_known(named, known, "loss or data set of these tables")
        check_known(self.metrics, set().union(*map(_metrics, pivots)), "metric of these tables")

    def applied(self, pivot: Pivot) -> Pivot:
        own_labels = {run["loss"]: pivot.results[run["run"]]["label"] for run in pivot.runs}
        rows, data, methods, columns = {}, {}, {}, {}
        for each in pivot.rows:
            rows[each.row] = self._renamed(each.row, each.dataset, dataset_title(each.dataset))
            data[each.data] = self._renamed(each.data, each.dataset, dataset_title(each.dataset))
        for each in pivot.columns:
            usual = own_labels.get(each.loss) or loss_label(each.loss, each.model)
            methods[each.method] = method = self._renamed(each.method, each.loss, usual)
            columns[each.column] = f"{method} ({each.group})" if each.group else method
        for labels in (list(rows.values()), list(columns.values())):  # ranks go by label
            if twice := [label for label in labels if labels.count(label) > 1]:
                raise ConfigError(f"--label: two rows or columns would both be '{twice[0]}'.")
        groups = [column.group for column in pivot.columns]
        ordered = sorted(
            pivot.columns, key=lambda c: (groups.index(c.group), self._place(c.method, c.loss))
        )
        cells = cells_frame(
            pivot.at[row.row, column.column]._asdict()
            for row in sorted(pivot.rows, key=lambda r: self._place(r.row, r.data, r.dataset))
            for column in ordered
        )
        new = {"row": rows, "data": data, "method": methods, "column": columns, "baseline": columns}
        cells, agreement = (
            frame.replace(new) if self.labels else frame for frame in (cells, pivot.agreement)
        )
        metrics = [metric for metric in self.metrics if metric in _metrics(pivot)]
        return replace(pivot, cells=cells, agreement=agreement, metrics=metrics or pivot.metrics)

    def _place(self, *names: str) -> int:
        return min((self.order.index(x) for x in names if x in self.order), default=len(self.order))

    def _renamed(self, shown: str, name: str, usual: str) -> str:
        """A variant keeps what tells it from the others, unless it is named as it is shown."""
        label = self.labels.get(name, self.labels.get(usual))
        if shown in self.labels or label is None:
            return self.labels.get(shown, shown)
        whole_word = re.compile(rf"(?<![\w-]){re.escape(usual)}(?![\w-])")
        text, found = whole_word.subn(lambda _: label, shown, count=1)
        return text if found else f"{label} ({shown})"


def split_names(texts: Iterable[str]) -> list[str]:
    names = (name.strip() for text in texts for name in _LISTED.findall(text))
    return [*dict.fromkeys(filter(None, names))]


def _metrics(pivot: Pivot) -> set[str]:
    """A paper's table is in that paper's metrics."""
    stored = {name for name in pivot.stored_metrics if not name.startswith("majority_")}
    return set(pivot.metrics) if pivot.paper else stored
