"""From a paper's folder to the `Paper` that the report takes, or a message that names the key."""

import functools
import itertools
import pkgutil
import re
import sys
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from simloss.config.validation import parsed
from simloss.errors import ConfigError, suggest
from simloss.files import safe_name
from simloss.locations import CONF, PAPERS
from simloss.metrics import MEASURES
from simloss.papers import schema
from simloss.papers.documents import paper_folders, read_csv, read_yaml
from simloss.papers.published import read_published
from simloss.report import claims
from simloss.report.layout import Layout
from simloss.report.names import STANDARD_LOSSES, dataset_title, loss_label, series
from simloss.report.pages import VIEWS
from simloss.report.paper import Paper, usual_findings
from simloss.report.readings import Point, Readings
from simloss.report.results import Record, Results, spell_settings
from simloss.report.verdicts import Verdict

_TABLE_NUMBER = re.compile(r"[A-Z]?\d+[a-z]?|[IVX]+")  # any other key names a table of our own


def load_papers(config_folders: Iterable[Path] = ()) -> list[Paper]:
    """Users' papers, then ours."""
    found = map(open_folder, paper_folders(config_folders).values())
    papers = [each.paper for each in sorted(found, key=lambda x: (x.built_in, x.keys.year))]
    names = [table.name for paper in papers for table in paper.tables.values()]
    if clash := next((name for name in names if names.count(name) > 1), None):
        raise ConfigError(f"Two papers have a table named '{clash}'. Give yours another `name`.")
    return papers


def open_folder(folder: Path) -> "PaperFolder":
    return _built_in(folder) if folder.parent == PAPERS else PaperFolder(folder)


class PaperFolder:
    def __init__(self, folder: Path) -> None:
        self.folder, self.built_in = folder, folder.parent == PAPERS
        self._config_folders = [CONF] if self.built_in else [CONF, folder.parents[1]]
        self._configs: dict[tuple[str, str], Record] = {}
        self.dataset_options: dict[str, str] = {}  # by the name under which runs are stored
        content = read_yaml(folder / "paper.yaml") or {}
        try:
            self.keys = keys = parsed(schema.PaperKeys, content)
        except ConfigError as error:
            raise ConfigError(f"{folder / 'paper.yaml'}: {error}") from None
        self._config("protocol", keys.protocol, "protocol")
        for name in keys.studies:
            self._config("experiment", name, "studies")
        tables = {key: self._table(key, table) for key, table in keys.tables.items()}
        self._check(keys.main_tables, tables, "table", "main_tables")
        sources = {key: table.published_in for key, table in keys.tables.items()}
        published = read_published(folder / "published.csv", tables, sources)
        tables = {key: replace(table, published=published[key]) for key, table in tables.items()}
        own = {key: table for key, table in tables.items() if table.protocol == keys.protocol}
        self.paper = Paper(
            key=folder.name,
            name=keys.name or folder.name,
            title=keys.title,
            protocol=keys.protocol,
            tables=tables,
            fair_tables={
                key: tables[fair] if (fair := keys.tables[key].fair) else table.under("fair")
                for key, table in own.items()
            },
            main_tables=keys.main_tables or list(tables),
            claims=[self._claim(c, own, f"claims.{n}") for n, c in enumerate(keys.claims, 1)],
            views={name: self._function(f, f"views.{name}") for name, f in keys.views.items()},
            exhibits=self._function(keys.exhibits, "exhibits") if keys.exhibits else lambda _: (),
            findings=self._function(keys.findings, "findings") if keys.findings else usual_findings,
            readings=self._readings(keys.readings, own) if keys.readings else None,
        )

    def _table(self, key: str, table: schema.TableKeys) -> Layout:
        where, keys = f"tables.{key}", self.keys
        number = key if _TABLE_NUMBER.fullmatch(key) else ""
        name = table.name or (safe_name(f"{self.folder.name}_table{key}") if number else key)
        protocol = table.protocol or keys.protocol
        self._config("protocol", protocol, f"{where}.protocol")
        losses, conditions = ([x.loss for x in table.losses], [x.name for x in table.conditions])
        for field, names, known, kind in (
            ("metrics", table.metrics, [*MEASURES, *self._options("metrics")], "metric"),
            ("views", table.views, [*VIEWS, *keys.views], "view"),
            ("champion", filter(None, [table.champion]), losses, "loss"),
            ("fair", filter(None, [table.fair]), keys.tables, "table"),
            ("published_in", table.published_in, keys.tables, "table"),
            ("losses", (name for x in table.losses for name in x.under), conditions, "condition"),
        ):
            self._check(names, known, kind, f"{where}.{field}")
        rows, columns = self._rows(table, where), self._columns(table, where)
        for field, labels in (
            ("datasets", [row["row"] for row in rows]),
            ("losses", [column["column"] for column in columns]),
            ("metrics", table.metrics),
        ):
            if twice := next((label for label in labels if labels.count(label) > 1), None):
                raise self._error(f"{where}.{field}", f"'{twice}' stands twice.")
        cells = [self._cell(table, *each, where) for each in itertools.product(rows, columns)]
        misnamed = [f"row {row['number']} {row['misnamed']}" for row in rows if row["misnamed"]]
        notes = list(table.notes)
        if misnamed and number:
            notes.append(
                f"The paper calls {series(misnamed)}; our names are what we infer it used."
            )
        command = f"simloss reproduce {self.folder.name} --table {key}"
        shown = table.model_dump(include={"views", "champion", "method"}) | {
            "title": table.title or ("" if number else key),
            "command": table.command or command + ("" if self.built_in else " --config-dir DIR"),
            "paper": keys.name or self.folder.name,
            "number": number,
            "notes": notes,
        }
        return Layout(
            name,
            protocol,
            keys.protocol,
            table.metrics,
            cells,
            shown,
            without=frozenset(table.without),
            experiments=[*table.experiments, f"reproduce_{name}"],
            any_splits=protocol != keys.protocol,
        )

    def _rows(self, table: schema.TableKeys, where: str) -> list[Record]:
        found = []
        conditions = table.conditions or [schema.ConditionKeys(name="")]
        for row, option, condition in itertools.product(table.rows, table.datasets, conditions):
            config = self._config("dataset", option, f"{where}.datasets")
            name = str(config.get("name") or Path(config.get("path") or "").stem or option)
            self.dataset_options[name] = option
            label = row.label or row.model or spell_settings(row.variant, ";")
            data = ", ".join(filter(None, (dataset_title(name), label)))
            settings, heading = {}, ""
            if condition.name:
                settings = {"condition": condition.name} | condition.variant
                config = self._config("condition", settings["condition"], f"{where}.conditions")
                heading = condition.label or config.get("label") or condition.name
            printed = self._printed_datasets.get(name, {})
            found.append(
                {
                    "row": ", ".join(filter(None, (data, heading))),
                    "number": printed.get("row", ""),
                    "misnamed": printed["name"] if printed.get("misnamed") == "1" else "",
                    "dataset": name,
                    "data": data,
                    "condition": heading,
                    "condition_name": condition.name,
                    "independent": len(table.rows) == len(conditions) == 1,
                    "model": row.model,
                    "variant": row.variant,
                    "settings": settings,
                }
            )
        return found

    def _columns(self, table: schema.TableKeys, where: str) -> list[Record]:
        standard = (c for c in table.losses if c.loss in STANDARD_LOSSES and not c.model)
        baseline = next((c for c in table.losses if c.baseline), None) or next(standard, None)
        if baseline is None and {"gains", "intervals"} & set(table.views):
            baseline = table.losses[0]
        found = []
        for block, group in (table.blocks or {"": ""}).items():
            methods = [self._label(table, column, block, where) for column in table.losses]
            names = [f"{method} ({group})" if group else method for method in methods]
            against = names[table.losses.index(baseline)] if baseline else ""
            found += [
                column.model_dump(exclude={"label"})
                | {"column": name, "method": method, "group": group, "model": block or column.model}
                | {"baseline": "" if column is baseline or column.control else against}
                | {"is_baseline": column is baseline}
                for column, method, name in zip(table.losses, methods, names, strict=True)
            ]
        return found

    def _label(
        self, table: schema.TableKeys, column: schema.ColumnKeys, block: str, where: str
    ) -> str:
        if column.loss == "standard":
            return column.label or loss_label(column.loss, block or column.model or table.model)
        label = self._config("loss", column.loss, f"{where}.losses").get("label", column.loss)
        setting = " ".join(filter(None, (column.model, spell_settings(column.variant, ";"))))
        twice = sum(other.loss == column.loss for other in table.losses) > 1
        return column.label or (f"{label} ({setting})" if twice and setting else str(label))

    def _cell(self, table: schema.TableKeys, row: Record, column: Record, where: str) -> Record:
        model, variant = (
            column["model"] or row["model"] or table.model,
            row["variant"] | column["variant"],
        )
        trainer = self._config("model", model, f"{where}.model").get("trainer")
        if column["loss"] == "standard" and trainer != "estimator":
            raise self._error(f"{where}.losses", "a network's standard loss is ce or mse.")
        if column["protocol"]:
            self._config("protocol", column["protocol"], f"{where}.losses")
        settings = table.variant | row["settings"] | variant
        settings |= column["under"].get(row["condition_name"], {})
        own = {"model": model, "run_loss": column["loss"], "settings": settings}
        return row | column | own | {"variant": spell_settings(variant, ";")}

    @functools.cached_property
    def _printed_datasets(self) -> dict[str, dict[str, str]]:
        path = self.folder / "datasets.csv"
        lines = read_csv(path, ["dataset"]).values() if path.is_file() else ()
        return {line["dataset"]: line for line in lines}

    def _claim(
        self, claim: schema.ClaimKeys, tables: dict[str, Layout], where: str
    ) -> claims.Claim:
        if claim.judge:
            function = self._function(claim.judge, f"{where}.judge")
            return claims.Claim(claim.text, claim.rule, function, claim.otherwise)
        self._check(claim.table, tables, "table under the paper's protocol", f"{where}.table")
        labels = set()
        for key in claim.table:
            cells = [cell for cell in tables[key].cells if not cell["control"]]
            losses = {cell["loss"] for cell in cells}
            conditions = {cell["condition_name"]: cell["condition"] for cell in cells}
            for field, names, known, kind in (
                ("loss", claim.loss, losses, "loss"),
                ("beats", [claim.beats], losses - set(claim.loss), "other loss"),
                ("metric", [claim.metric], tables[key].metrics, "metric"),
                ("conditions", claim.conditions, conditions, "condition"),
            ):
                self._check(names, known, f"{kind} of table {key}", f"{where}.{field}")
            labels |= {conditions[name] for name in claim.conditions}

        def judge(filled: claims.Tables, results: Results) -> Verdict:
            found = claims.pairs((filled[key] for key in claim.table), claim.loss, claim.beats)
            found = [pair for pair in found if not labels or pair.cell.condition in labels]
            rule = claims.beats if claim.over == "datasets" else claims.beats_in_each_cell
            return rule(found, results.measure(claim.metric))

        scope = "averaged over data sets" if claim.over == "datasets" else "in each cell"
        rule = (
            f"The gain of {series(claim.loss)} over {claim.beats}, {scope}. It does not hold if "
            "an interval ends below the margin, and otherwise holds if it lies above 0."
        )
        return claims.Claim(claim.text, claim.rule or rule, judge, claim.otherwise)

    def _readings(self, keys: schema.ReadingsKeys, tables: dict[str, Layout]) -> Readings:
        printed = [key for key, table in tables.items() if len(table.published)]
        self._check([keys.table], printed, "table with published numbers", "readings.table")
        self._check(keys.check, printed, "table with published numbers", "readings.check")
        cells = [cell for cell in tables[keys.table].cells if not cell["control"]]
        datasets, labels, conditions = (
            list(dict.fromkeys(cell[field] for cell in cells))
            for field in ("dataset", "method", "condition_name")
        )
        rows = {"odd": datasets[::2], "all": datasets}.get(" ".join(keys.rows), keys.rows)
        self._check(rows, datasets, f"data set of table {keys.table}", "readings.rows")
        self._check(keys.columns, labels, f"column of table {keys.table}", "readings.columns")
        self._check(keys.conditions, conditions, "condition of the table", "readings.conditions")
        losses = {cell["loss"] for table in tables.values() for cell in table.cells}
        for name, point in keys.points.items():
            self._check(point.losses, losses, "loss of a table", f"readings.points.{name}.losses")
            for settings in (each for each in point.options.values() if "loss" in each):
                self._config("loss", settings["loss"], f"readings.points.{name}.options")
        return Readings(
            points=[Point(name, **point.model_dump()) for name, point in keys.points.items()],
            datasets=rows,
            conditions=keys.conditions or conditions,
            columns=keys.columns or labels,
            check=keys.check or [keys.table],
            **keys.model_dump(include={"table", "crossed", "tie", "splits"}),
        )

    def _options(self, group: str) -> dict[str, Path]:
        return {f.stem: f for root in self._config_folders for f in root.glob(f"{group}/*.yaml")}

    def _config(self, group: str, option: str, where: str) -> Record:
        if (group, option) not in self._configs:
            files = self._options(group)
            self._check([option], files, group, where)
            content = read_yaml(files[option])
            self._configs[group, option] = content if isinstance(content, dict) else {}
        return self._configs[group, option]

    def _function(self, name: str, where: str) -> Any:
        if not self.built_in and str(self.folder) not in sys.path:
            sys.path.append(str(self.folder))
        try:
            return pkgutil.resolve_name(name)
        except (ImportError, AttributeError, ValueError) as error:
            advice = "Write module.function, with the module in the paper's folder."
            raise self._error(where, f"cannot load '{name}' ({error}). {advice}") from error

    def _check(self, names: Iterable[str], known: Collection[str], kind: str, where: str) -> None:
        for name in names:
            if name not in known:
                advice = suggest(name.lower(), filter(None, known))
                raise self._error(where, f"'{name}' is no {kind}. {advice}")

    def _error(self, where: str, problem: str) -> ConfigError:
        return ConfigError(f"{self.folder / 'paper.yaml'}, at {where}: {problem}")


_built_in = functools.cache(PaperFolder)
