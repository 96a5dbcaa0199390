"""From a paper's folder to the `Paper` that the report takes, or a message that names the key."""

import functools
import pkgutil
import re
import sys
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from simloss.config.validation import in_plain_words
from simloss.errors import ConfigError, suggest
from simloss.files import safe_name
from simloss.locations import CONF, PAPERS
from simloss.metrics import MEASURES, measure
from simloss.old_report import claims
from simloss.old_report.descriptions import STANDARD_LOSSES, Description, Heading
from simloss.old_report.exhibits import VIEWS
from simloss.old_report.names import loss_label, metric_in_text
from simloss.old_report.paper import Paper, usual_findings
from simloss.old_report.readings import Point, Readings
from simloss.papers import schema
from simloss.papers.documents import paper_folders, read_csv, read_yaml
from simloss.papers.published import borrow, read_published

_TABLE_NUMBER = re.compile(r"[A-Z]?\d+[a-z]?|[IVX]+")  # any other key names a table of our own
_KNOWN_KEYS: dict[str, type[BaseModel]] = {
    "tables": schema.TableKeys,
    "claims": schema.ClaimKeys,
    "losses": schema.ColumnKeys,
    "rows": schema.RowKeys,
    "points": schema.PointKeys,
}


def load_papers(config_folders: Iterable[Path] = ()) -> list[Paper]:
    """Users' papers, then ours."""
    found = map(open_folder, paper_folders(config_folders).values())
    ordered = sorted(found, key=lambda each: (each.built_in, each.keys.year))
    papers = [each.paper for each in ordered]
    names = [table.name for paper in papers for table in paper.tables.values()]
    if clash := next((name for name in names if names.count(name) > 1), None):
        raise ConfigError(f"Two papers have a table named '{clash}'. Rename yours in paper.yaml.")
    return papers


def open_folder(folder: Path) -> "PaperFolder":
    return _built_in(folder) if folder.parent == PAPERS else PaperFolder(folder)


class PaperFolder:
    def __init__(self, folder: Path) -> None:
        self.folder, self.built_in = folder, folder.parent == PAPERS
        self._config_folders = [CONF] if self.built_in else [CONF, folder.parents[1]]
        self._configs: dict[tuple[str, str], dict[str, Any]] = {}
        self.dataset_options: dict[str, str] = {}  # by the name under which runs are stored
        self._part = f"paper_{safe_name(folder.name)}"
        self.keys = keys = self._validated()
        self._config("protocol", keys.protocol, "protocol")
        for name in keys.studies:
            self._config("experiment", name, "studies")
        tables = {key: self._table(key, table) for key, table in keys.tables.items()}
        for key, numbers in read_published(folder / "published.csv", tables).items():
            tables[key] = replace(tables[key], published=numbers)
        for key, table in keys.tables.items():
            self._check(table.published_in, tables, "table", f"tables.{key}.published_in")
            tables[key] = borrow(tables[key], [tables[other] for other in table.published_in])
        self.paper = Paper(
            key=folder.name,
            part=self._part,
            name=keys.name or folder.name,
            title=keys.title,
            protocol=keys.protocol,
            tables=tables,
            claims=[self._claim(c, tables, f"claims.{n}") for n, c in enumerate(keys.claims, 1)],
            views={name: self._function(f, f"views.{name}") for name, f in keys.views.items()},
            exhibits=self._function(keys.exhibits, "exhibits") if keys.exhibits else lambda _: (),
            findings=self._function(keys.findings, "findings") if keys.findings else usual_findings,
            readings=self._readings(keys.readings, tables) if keys.readings else None,
        )

    def _validated(self) -> schema.PaperKeys:
        try:
            return schema.PaperKeys.model_validate(read_yaml(self.folder / "paper.yaml") or {})
        except ValidationError as errors:
            # A misspelt key is also a missing one, and the misspelling is the cause.
            error = min(errors.errors(), key=lambda each: each["type"] != "extra_forbidden")
        path = [
            str(part + 1 if isinstance(part, int) and error["loc"][:n] != ("tables",) else part)
            for n, part in enumerate(error["loc"])
        ]
        problem = in_plain_words(error["msg"]) + "."
        if error["type"] == "extra_forbidden":
            owner = _KNOWN_KEYS.get(path[-3]) if len(path) > 2 else None
            owner = schema.ReadingsKeys if path[:-1] == ["readings"] else owner
            known = (owner or schema.PaperKeys).model_fields
            problem = f"there is no such key. {suggest(path[-1], known)}"
        wordings = {
            "missing": "this key is missing. Add it.",
            "model_type": "this needs keys and values, as in docs/papers.md.",
            "too_short": "this is empty. Give at least one.",
            "string_pattern_mismatch": "write key=value;key=value."
            if path[-1:] == ["variant"]
            else "use only letters, digits, _ and -.",
        }
        raise self._error(".".join(path) or "its top", wordings.get(error["type"], problem))

    def _table(self, key: str, table: schema.TableKeys) -> Description:
        where, keys = f"tables.{key}", self.keys
        number = key if _TABLE_NUMBER.fullmatch(key) else ""
        name = safe_name(f"{self.folder.name}_table{key}") if number else key
        protocol = table.protocol or keys.protocol
        self._config("protocol", protocol, f"{where}.protocol")
        self._check(table.metrics, MEASURES, "metric", f"{where}.metrics")
        self._check(table.views, [*VIEWS, *keys.views], "view", f"{where}.views")
        losses = ["", *(column.loss for column in table.losses)]
        self._check([table.champion], losses, "loss", f"{where}.champion")
        rows = [
            replace(self._row(dataset, f"{where}.datasets"), **row.model_dump())
            for row in table.rows
            for dataset in table.datasets
        ]
        command = f"simloss reproduce {self.folder.name} --table {key} --config-dir DIR"
        description = Description(
            name=name,
            title=table.title or ("" if number else key),
            part=self._part if protocol == keys.protocol else "audit",
            protocol=protocol,
            rows=[replace(row, label=row.label or row.model or row.variant) for row in rows],
            columns=self._columns(table, where),
            command=table.command or command,
            paper=keys.name or self.folder.name,
            paper_protocol=keys.protocol,
            number=number,
            experiments=[*table.experiments, f"reproduce_{name}"],
            **table.model_dump(
                include={"model", "metrics", "views", "without", "champion", "method", "notes"}
            ),
        )
        self._check_cells(description, where)
        return description

    def _row(self, option: str, where: str) -> Heading:
        config = self._config("dataset", option, where)
        name = str(config.get("name") or Path(config.get("path") or "").stem or option)
        self.dataset_options[name] = option
        printed = self._printed_datasets.get(name, {})
        misnamed = printed["name"] if printed.get("misnamed") == "1" else ""
        return Heading(dataset=name, number=printed.get("row", ""), misnamed=misnamed)

    @functools.cached_property
    def _printed_datasets(self) -> dict[str, dict[str, str]]:
        path = self.folder / "datasets.csv"
        lines = read_csv(path)[1].values() if path.is_file() else ()
        return {line.get("dataset", ""): line for line in lines}

    def _columns(self, table: schema.TableKeys, where: str) -> list[Heading]:
        standard = (c for c in table.losses if c.loss in STANDARD_LOSSES and not c.model)
        baseline = next((c for c in table.losses if c.baseline), None) or next(standard, None)
        if baseline is None and {"gains", "intervals"} & set(table.views):
            baseline = table.losses[0]
        columns = []
        for block, group in (table.blocks or {"": ""}).items():
            for column in table.losses:
                model = block or column.model
                label = loss_label(column.loss, model or table.model)
                if column.loss != "standard":
                    label = self._config("loss", column.loss, f"{where}.losses").get("label", label)
                if sum(other.loss == column.loss != "standard" for other in table.losses) > 1:
                    setting = " ".join(filter(None, (column.model, column.variant)))
                    label = f"{label} ({setting})" if setting else label
                heading = Heading(**column.model_dump(exclude={"model"}), model=model, group=group)
                label = column.label or str(label)
                columns.append(replace(heading, label=label, baseline=column is baseline))
        return columns

    def _check_cells(self, table: Description, where: str) -> None:
        rows = [f"{row.dataset} {row.label}".strip() for row in table.rows]
        columns = [f"{column.group} {column.label}".strip() for column in table.columns]
        for key, names in (("datasets", rows), ("losses", columns), ("metrics", table.metrics)):
            if twice := next((name for name in names if names.count(name) > 1), None):
                raise self._error(f"{where}.{key}", f"'{twice}' stands twice.")
        for cell in (table.cell(row, column) for row in table.rows for column in table.columns):
            self._config("protocol", cell.protocol, f"{where}.losses")
            trainer = self._config("model", cell.model, f"{where}.model").get("trainer")
            if cell.loss == "standard" and trainer != "estimator":
                raise self._error(f"{where}.losses", "a network's standard loss is ce or mse.")

    def _claim(
        self, claim: schema.ClaimKeys, tables: dict[str, Description], where: str
    ) -> claims.Claim:
        if claim.judge:
            return claims.Claim(
                claim.text, claim.rule, self._function(claim.judge, f"{where}.judge")
            )
        own = [key for key, table in tables.items() if table.protocol == self.keys.protocol]
        self._check(claim.table, own, "table under the paper's protocol", f"{where}.table")
        for key in claim.table:
            losses = [column.loss for column in tables[key].columns if not column.control]
            self._check([claim.loss], losses, f"loss of table {key}", f"{where}.loss")
            others = set(losses) - {claim.loss}
            self._check([claim.beats], others, f"other loss of table {key}", f"{where}.beats")
            metrics = tables[key].metrics
            self._check([claim.metric], metrics, f"metric of table {key}", f"{where}.metric")

        def judge(grids: claims.Grids, _: object) -> claims.Verdict:
            found = claims.pairs((grids[key] for key in claim.table), claim.loss, claim.beats)
            return claims.beats(found, claim.metric)

        rule = (
            f"The gain of {claim.loss} over {claim.beats} in {metric_in_text(claim.metric)}, "
            "averaged over data sets. It does not hold if the interval ends below "
            f"{measure(claim.metric).margin_in_words}, and otherwise holds if it lies above 0."
        )
        return claims.Claim(claim.text, claim.rule or rule, judge)

    def _readings(self, keys: schema.ReadingsKeys, tables: dict[str, Description]) -> Readings:
        own = {key: each for key, each in tables.items() if each.protocol == self.keys.protocol}
        printed = [key for key, each in own.items() if each.published]
        self._check([keys.table], printed, "table with published numbers", "readings.table")
        self._check(keys.check, printed, "table with published numbers", "readings.check")
        table = own[keys.table]
        datasets = list(dict.fromkeys(row.dataset for row in table.rows))
        rows = {"odd": datasets[::2], "all": datasets}.get(" ".join(keys.rows), keys.rows)
        self._check(rows, datasets, f"data set of table {keys.table}", "readings.rows")
        labels = [column.label for column in table.columns if not column.control]
        self._check(keys.columns, labels, f"column of table {keys.table}", "readings.columns")
        losses = {column.loss for each in own.values() for column in each.columns}
        for name, point in keys.points.items():
            self._check(point.losses, losses, "loss of a table", f"readings.points.{name}.losses")
            for settings in (each for each in point.options.values() if "loss" in each):
                self._config("loss", settings["loss"], f"readings.points.{name}.options")
        return Readings(
            points=[Point(name, **point.model_dump()) for name, point in keys.points.items()],
            datasets=rows,
            columns=keys.columns or labels,
            check=keys.check or [keys.table],
            **keys.model_dump(include={"table", "crossed", "tie", "splits"}),
        )

    def _config(self, group: str, option: str, where: str) -> dict[str, Any]:
        if (group, option) not in self._configs:
            files = {
                f.stem: f for root in self._config_folders for f in root.glob(f"{group}/*.yaml")
            }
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
