"""The keys of paper.yaml. Lists may be nested, and a `variant` is a mapping or key=value;key=value.

An optional datasets.csv gives the paper's `row` and `name` for each `dataset`, and `misnamed` (1)
where that name is wrong. A hook is a function in the paper's folder, named as module.function.
"""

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
    baseline: bool = False  # gains are measured from it; by default ce, mse or standard
    control: bool = False  # stays out of the ranks
    prefix: str = ""  # majority_ shows the score of the largest class
    incomparable: str = ""  # why it cannot match the paper
    under: dict[str, Settings] = {}  # further settings, by condition


class ConditionKeys(_Keys):
    name: str
    variant: Settings = {}
    label: str = ""


def _entries(key: str) -> BeforeValidator:
    """For a list in which a bare name stands for {key: name}."""
    return BeforeValidator(
        lambda given: [{key: x} if type(x) is str else x for x in flattened(given)]
    )


def _views(views: object) -> object:
    return views if isinstance(views, dict) else dict.fromkeys(map(str, flattened(views)), "")


class TableKeys(_Keys):
    datasets: Names = Field(min_length=1)
    losses: Annotated[list[ColumnKeys], _entries("loss")] = Field(min_length=1)
    metrics: Names = Field(min_length=1)  # gains and figures use the first
    model: str = "mlp3"
    title: str = ""
    protocol: str = ""  # by default the paper's; any other runs only by --table
    rows: list[RowKeys] = Field([RowKeys()], min_length=1)  # crossed with the data sets
    conditions: Annotated[list[ConditionKeys], _entries("name")] = []
    variant: Settings = {}  # for every cell
    name: FileName | None = None  # of its files
    fair: str = ""  # the table that stands for this one when a claim is judged fairly
    blocks: dict[str, str] = {}  # {model: label} repeats the columns for each model
    # Also by_condition, wins, intervals, bars, metrics, curves, search, reliability, tsne and
    # samples. {ranks: Figure 4} gives the paper's name for one.
    views: Annotated[dict[str, str], BeforeValidator(_views)] = dict.fromkeys(
        ("scores", "published", "gains", "ranks"), ""
    )
    published_in: Names = []  # other tables whose published numbers it shows
    without: Names = []  # settings that keep a run out of it
    champion: str = ""  # the loss whose significant wins are marked
    method: str = ""
    experiments: Names = []  # the sweeps that end by printing it
    command: str = ""  # shown on the page
    notes: Names = []


class ClaimKeys(_Keys):
    text: str
    rule: str = ""  # how the page words its test
    table: Names = []
    otherwise: str = ""  # its denial, for the findings
    over: Literal["datasets", "cells"] = "datasets"  # the mean over data sets, or each cell
    conditions: Names = []  # only these count
    loss: Names = []
    beats: str = ""
    metric: str = ""
    judge: str = ""  # hook: (Pivots by table, Results) to a Verdict

    @model_validator(mode="after")
    def _is_complete(self) -> "ClaimKeys":
        given = [self.table, self.loss, self.beats, self.metric]
        if any(given) if self.judge else not all(given):
            raise ValueError("must have either a `judge`, or a table, loss, beats and metric")
        return self


class PointKeys(_Keys):
    passage: str  # where the paper is ambiguous
    options: dict[str, Settings]  # overrides; `loss` replaces a column's loss
    losses: Names = []  # the columns that it bears on; by default all

    @model_validator(mode="after")
    def _starts_with_the_default(self) -> "PointKeys":
        changes = [bool(settings) for settings in self.options.values()]
        if len(changes) < 2 or changes[0] or not all(changes[1:]):
            raise ValueError("must list the default option first, as {}, then others with settings")
        return self


class ReadingsKeys(_Keys):
    points: dict[str, PointKeys] = Field(min_length=1)
    table: str  # the one that is searched
    rows: Names = ["odd"]  # odd, all or data sets
    conditions: Names = []
    columns: Names = []  # by label; by default all
    check: Names = []  # tables for the closest reading; by default the searched one
    crossed: bool = True  # false tries one departure at a time
    tie: float = Field(0.0, ge=0)  # distances this near to the least are equal
    splits: int | None = Field(None, ge=2)  # of runs made for a reading alone


class PaperKeys(_Keys):
    title: str
    protocol: str
    tables: dict[FileName, TableKeys] = Field(min_length=1)  # by the paper's number, or else a name
    claims: list[ClaimKeys] = []
    readings: ReadingsKeys | None = None
    name: str = ""  # by default the folder's
    year: int = 0  # orders the papers
    main_tables: Names = []  # whose cells the finding on reproduction counts; all by default
    studies: Names = []  # experiments that run with the tables
    views: dict[str, str] = {}  # hooks: a Pivot to Tables or Pictures
    exhibits: str = ""  # hook: Results to Sections that are no table of runs
    findings: str = ""  # hook: an Assessment to the front page's sentences
    suites: dict[str, Names] = {}  # a built-in paper's ${suites.NAME}
    shared: Any = None  # room for YAML anchors
