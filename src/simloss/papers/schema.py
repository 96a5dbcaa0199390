"""The keys of paper.yaml, which docs/papers.md explains."""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from simloss.config.resolvers import flattened
from simloss.config.settings import flatten
from simloss.report.results import changed_settings, value_of

Names = Annotated[list[str], BeforeValidator(flattened)]


def _settings(given: object) -> object:
    """A mapping, or the text key=value;key=value."""
    if isinstance(given, dict):  # YAML reads 1e-3 as text
        return {k: value_of(v) if isinstance(v, str) else v for k, v in flatten(given).items()}
    if not re.fullmatch(r"([\w.]+=[^;]+(;[\w.]+=[^;]+)*)?", str(given or "")):
        raise ValueError("must be key=value;key=value, or a mapping")
    return changed_settings(str(given or ""))


Settings = Annotated[dict[str, Any], BeforeValidator(_settings)]
FileName = Annotated[str, Field(pattern=r"^[\w-]+$")]


class _Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class RowKeys(_Keys):
    model: str = ""
    variant: Settings = {}
    label: str = ""


class ColumnKeys(RowKeys):
    loss: str
    protocol: str = ""
    baseline: bool = False
    control: bool = False
    prefix: str = ""
    incomparable: str = ""
    under: dict[str, Settings] = {}  # further settings, by condition


class ConditionKeys(_Keys):
    name: str
    variant: Settings = {}
    label: str = ""


def _conditions(conditions: object) -> list[object]:
    return [{"name": each} if isinstance(each, str) else each for each in flattened(conditions)]


def _columns(losses: object) -> list[object]:
    return [{"loss": each} if isinstance(each, str) else each for each in flattened(losses)]


def _views(views: object) -> object:
    return views if isinstance(views, dict) else dict.fromkeys(map(str, flattened(views)), "")


class TableKeys(_Keys):
    datasets: Names = Field(min_length=1)
    losses: Annotated[list[ColumnKeys], BeforeValidator(_columns)] = Field(min_length=1)
    metrics: Names = Field(min_length=1)
    model: str = "mlp3"
    title: str = ""
    protocol: str = ""
    rows: list[RowKeys] = Field([RowKeys()], min_length=1)
    conditions: Annotated[list[ConditionKeys], BeforeValidator(_conditions)] = []
    variant: Settings = {}
    name: FileName | None = None
    fair: str = ""
    blocks: dict[str, str] = {}
    views: Annotated[dict[str, str], BeforeValidator(_views)] = dict.fromkeys(
        ("scores", "published", "gains", "ranks"), ""
    )
    published_in: Names = []
    without: Names = []
    champion: str = ""
    method: str = ""
    experiments: Names = []
    command: str = ""
    notes: Names = []


class ClaimKeys(_Keys):
    text: str
    rule: str = ""
    table: Names = []
    otherwise: str = ""
    over: Literal["datasets", "cells"] = "datasets"
    conditions: Names = []
    loss: Names = []
    beats: str = ""
    metric: str = ""
    judge: str = ""

    @model_validator(mode="after")
    def _is_complete(self) -> "ClaimKeys":
        given = {key: bool(getattr(self, key)) for key in ("table", "loss", "beats", "metric")}
        if self.judge and any(given.values()):
            raise ValueError("must have either a `judge`, or a table, loss, beats and metric")
        if not self.judge and (missing := [key for key in given if not given[key]]):
            raise ValueError(f"must have {' and '.join(f'`{key}`' for key in missing)}")
        return self


class PointKeys(_Keys):
    passage: str
    options: dict[str, Settings]
    losses: Names = []

    @model_validator(mode="after")
    def _starts_with_the_default(self) -> "PointKeys":
        changes = [bool(settings) for settings in self.options.values()]
        if len(changes) < 2 or changes[0] or not all(changes[1:]):
            raise ValueError("must list the default option first, as {}, then others with settings")
        return self


class ReadingsKeys(_Keys):
    points: dict[str, PointKeys] = Field(min_length=1)
    table: str
    rows: Names = ["odd"]
    conditions: Names = []
    columns: Names = []
    check: Names = []
    crossed: bool = True
    tie: float = Field(0.0, ge=0)
    splits: int | None = Field(None, ge=2)


class PaperKeys(_Keys):
    title: str
    protocol: str
    tables: dict[FileName, TableKeys] = Field(min_length=1)
    claims: list[ClaimKeys] = []
    readings: ReadingsKeys | None = None
    name: str = ""
    year: int = 0  # orders the papers
    main_tables: Names = []  # whose cells the finding on reproduction counts; all by default
    studies: Names = []
    views: dict[str, str] = {}
    exhibits: str = ""
    findings: str = ""
    suites: dict[str, Names] = {}
    shared: Any = None  # room for YAML anchors
