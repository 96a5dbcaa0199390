"""From a paper's folder to the `Paper` that the report takes, or a message on its mistake."""

import functools
import itertools
import pkgutil
import re
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from simloss.config.validation import parsed
from simloss.errors import ConfigError, check_known
from simloss.files import safe_name
from simloss.locations import CONF, PAPERS
from simloss.metrics import MEASURES
from simloss.papers import documents, schema
from simloss.papers.documents import check_distinct, located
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
    found = map(open_folder, documents.paper_folders(config_folders).values())
    papers = [each.paper for each in sorted(found, key=lambda x: (x.built_in, x.keys.year))]
    with located("Among the names of the papers' tables"):
        check_distinct([table.name for paper in papers for table in paper.tables.values()])
    return papers


def open_folder(folder: Path) -> "PaperFolder":
    return _built_in(folder) if folder.parent == PAPERS else PaperFolder(folder)


class PaperFolder:
    def __init__(self, folder: Path) -> None:
        self.folder, self.built_in = folder, folder.parent == PAPERS
        self.dataset_options: dict[str, str] = {}  # by the name under which runs are stored
        roots = [CONF] if self.built_in else [CONF, folder.parents[1]]
        self._files = {(f.parent.name, f.stem): f for root in roots for f in root.glob("*/*.yaml")}
        self._read = functools.cache(documents.read_yaml)
        path = folder / "datasets.csv"
        printed = documents.read_csv(path, ["dataset"]).values() if path.is_file() else ()
        self._printed_datasets = {line["dataset"]: line for line in printed}

        content, layouts = self._read(path := folder / "paper.yaml"), {}
        with located(path):
            self.keys = keys = parsed(schema.PaperKeys, content)
            self._check("experiment", keys.studies)
            check_known(keys.main_tables, keys.tables, "table")
        for key, table in keys.tables.items():
            with located(f"{path}, at tables.{key}"):
                layouts[key] = self._table(key, table)
        published = read_published(folder / "published.csv", layouts, keys.tables)
        tables = {key: replace(layouts[key], published=published[key]) for key in layouts}
        with located(path):
            self.paper = self._paper(tables)

    def _paper(self, tables: dict[str, Layout]) -> Paper:
        keys = self.keys
        own = {key: table for key, table in tables.items() if table.protocol == keys.protocol}
        return Paper(
            key=self.folder.name,
            name=keys.name or self.folder.name,
            title=keys.title,
            protocol=keys.protocol,
            tables=tables,
            fair_tables={k: tables.get(keys.tables[k].fair) or own[k].under("fair") for k in own},
            main_tables=keys.main_tables or list(tables),
            claims=[self._claim(claim, own) for claim in keys.claims],
            views={name: self._hook(function) for name, function in keys.views.items()},
            exhibits=self._hook(keys.exhibits) if keys.exhibits else lambda _: (),
            findings=self._hook(keys.findings) if keys.findings else usual_findings,
            readings=self._readings(keys.readings, own) if keys.readings else None,
        )

    def _table(self, key: str, table: schema.TableKeys) -> Layout:
        keys, losses, protocol = self.keys, table.losses, table.protocol or self.keys.protocol
        self._check("protocol", [keys.protocol, protocol, *(x.protocol for x in losses)])
        self._check("model", [table.model, *table.blocks, *(x.model for x in table.rows + losses)])
        self._check("loss", (x.loss for x in losses))
        self._check("metrics", table.metrics, MEASURES)
        check_known(table.views, [*VIEWS, *keys.views], "view")
        check_known([table.champion], ["", *(x.loss for x in losses)], "loss of the table")
        check_known([table.fair, *table.published_in], ["", *keys.tables], "table")
        conditions = [condition.name for condition in table.conditions]
        check_known((name for x in losses for name in x.under), conditions, "condition")
        rows, columns = self._rows(table), self._columns(table)
        for names in ([x["row"] for x in rows], [x["column"] for x in columns], table.metrics):
            check_distinct(names)

        number, notes = key if _TABLE_NUMBER.fullmatch(key) else "", table.notes
        name = table.name or (safe_name(f"{self.folder.name}_table{key}") if number else key)
        misnamed = series(f"row {x['number']} {x['misnamed']}" for x in rows if x["misnamed"])
        if misnamed and number:
            notes = [*notes, f"The paper calls {misnamed}; our names are what we infer it used."]
        command = f"simloss reproduce {self.folder.name} --table {key}"
        shown = table.model_dump(include={"views", "champion", "method"}) | {
            "title": table.title or ("" if number else key),
            "command": table.command or command + ("" if self.built_in else " --config-dir DIR"),
            "paper": keys.name or self.folder.name,
            "number": number,
            "notes": notes,
        }
        cells = [_cell(table, row, column) for row in rows for column in columns]
        without, experiments = frozenset(table.without), [*table.experiments, f"reproduce_{name}"]
        layout = Layout(name, protocol, keys.protocol, table.metrics, cells, shown, without=without)
        return replace(layout, experiments=experiments, any_splits=protocol != keys.protocol)

    def _rows(self, table: schema.TableKeys) -> list[Record]:
        found, conditions = [], table.conditions or [schema.ConditionKeys(name="")]
        for row, option, condition in itertools.product(table.rows, table.datasets, conditions):
            config = self._config("dataset", option)
            name = str(config.get("name") or Path(config.get("path") or "").stem or option)
            self.dataset_options[name] = option
            label = row.label or row.model or spell_settings(row.variant, ";")
            data = ", ".join(filter(None, (dataset_title(name), label)))
            settings, heading = {}, ""
            if condition.name:
                settings = {"condition": condition.name} | condition.variant
                config = self._config("condition", settings["condition"])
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

    def _columns(self, table: schema.TableKeys) -> list[Record]:
        standard = (c for c in table.losses if c.loss in STANDARD_LOSSES and not c.model)
        baseline = next((c for c in table.losses if c.baseline), None) or next(standard, None)
        if baseline is None and {"gains", "intervals"} & set(table.views):
            baseline = table.losses[0]
        found = []
        for block, group in (table.blocks or {"": ""}).items():
            methods = [x.label or self._label(table, x, block) for x in table.losses]
            names = [f"{method} ({group})" if group else method for method in methods]
            against = names[table.losses.index(baseline)] if baseline else ""
            found += [
                column.model_dump(exclude={"label"})
                | {"column": name, "method": method, "group": group, "model": block or column.model}
                | {"baseline": "" if column is baseline or column.control else against}
                for column, method, name in zip(table.losses, methods, names, strict=True)
            ]
        return found

    def _label(self, table: schema.TableKeys, column: schema.ColumnKeys, block: str) -> str:
        if column.loss == "standard":
            return loss_label(column.loss, block or column.model or table.model)
        label = self._config("loss", column.loss).get("label", column.loss)
        setting = " ".join(filter(None, (column.model, spell_settings(column.variant, ";"))))
        twice = sum(other.loss == column.loss for other in table.losses) > 1
        return f"{label} ({setting})" if twice and setting else str(label)

    def _claim(self, claim: schema.ClaimKeys, tables: dict[str, Layout]) -> claims.Claim:
        if claim.judge:
            return claims.Claim(claim.text, claim.rule, self._hook(claim.judge), claim.otherwise)
        with located(f"in the claim '{claim.text}'"):
            check_known(claim.table, tables, "table under the paper's protocol")
            check_distinct([*claim.loss, claim.beats])
            for table in (tables[key] for key in claim.table):
                _values(table, "loss", [*claim.loss, claim.beats])
                _values(table, "condition_name", claim.conditions)
                check_known([claim.metric], table.metrics, f"metric of {table.name}")
        cells = (cell for key in claim.table for cell in tables[key].cells)
        labels = {cell["condition"] for cell in cells if cell["condition_name"] in claim.conditions}

        def judge(filled: claims.Tables, results: Results) -> Verdict:
            found = claims.pairs((filled[key] for key in claim.table), claim.loss, claim.beats)
            found = [pair for pair in found if not labels or pair.cell.condition in labels]
            rule = claims.beats if claim.over == "datasets" else claims.beats_in_each_cell
            return rule(found, results.measure(claim.metric))

        rule = (
            f"The gain of {series(claim.loss)} over {claim.beats}. It does not hold if an interval "
            "ends below the margin, and otherwise holds if it lies above 0."
        )
        return claims.Claim(claim.text, claim.rule or rule, judge, claim.otherwise)

    def _readings(self, keys: schema.ReadingsKeys, tables: dict[str, Layout]) -> Readings:
        printed = [key for key, table in tables.items() if len(table.published)]
        check_known([keys.table, *keys.check], printed, "table with published numbers")
        table, points = tables[keys.table], keys.points.values()
        datasets = _values(table, "dataset")
        rows = {"odd": datasets[::2], "all": datasets}.get(" ".join(keys.rows), keys.rows)
        losses = [loss for each in tables.values() for loss in _values(each, "loss")]
        check_known((loss for point in points for loss in point.losses), losses, "loss of a table")
        self._check("loss", (x.get("loss", "") for point in points for x in point.options.values()))
        return Readings(
            points=[Point(name, **point.model_dump()) for name, point in keys.points.items()],
            datasets=_values(table, "dataset", rows),
            conditions=_values(table, "condition_name", keys.conditions),
            columns=_values(table, "method", keys.columns),
            check=keys.check or [keys.table],
            **keys.model_dump(include={"table", "crossed", "tie", "splits"}),
        )

    def _check(self, group: str, names: Iterable[str], built_in: Iterable[str] = ()) -> None:
        """That each name which is given has its file in a config folder."""
        options = [option for kind, option in self._files if kind == group]
        check_known(filter(None, names), [*options, *built_in], f"option of `{group}`")

    def _config(self, group: str, option: str) -> Record:
        self._check(group, [option])
        return self._read(self._files[group, option])

    def _hook(self, name: str) -> Any:
        if not self.built_in and str(self.folder) not in sys.path:
            sys.path.append(str(self.folder))
        try:
            return pkgutil.resolve_name(name)
        except (ImportError, AttributeError, ValueError) as error:
            advice = "Write module.function, with the module in the paper's folder."
            raise ConfigError(f"cannot load '{name}' ({error}). {advice}") from error


_built_in = functools.cache(PaperFolder)


def _cell(table: schema.TableKeys, row: Record, column: Record) -> Record:
    variant = row["variant"] | column["variant"]
    settings = table.variant | row["settings"] | variant
    settings |= column["under"].get(row["condition_name"], {})
    model = column["model"] or row["model"] or table.model
    own = {"model": model, "run_loss": column["loss"], "settings": settings}
    return row | column | own | {"variant": spell_settings(variant, ";")}


def _values(table: Layout, field: str, chosen: Iterable[str] = ()) -> list[str]:
    """The chosen ones, which the table's contenders must have, or else all that they have."""
    known = list(dict.fromkeys(cell[field] for cell in table.cells if not cell["control"]))
    check_known(chosen, known, f"{field.removesuffix('_name')} of {table.name}")
    return list(chosen) or known
