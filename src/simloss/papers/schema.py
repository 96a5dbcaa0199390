"""The keys of paper.yaml, which docs/papers.md explains."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from simloss.config.resolvers import flattened
from simloss.config.settings import flatten, spell

Names = Annotated[list[str], BeforeValidator(flattened)]


class _Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class RowKeys(_Keys):
    model: str = ""
    variant: Annotated[str, Field(pattern=r"^([\w.]+=[^;]+(;[\w.]+=[^;]+)*)?$")] = ""
    label: str = ""


class ColumnKeys(RowKeys):
    loss: str
    protocol: str = ""
    baseline: bool = False
    control: bool = False
    prefix: str = ""
    incomparable: str = ""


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
    loss: str = ""
    beats: str = ""
    metric: str = ""
    judge: str = ""

    @model_validator(mode="after")
    def _is_complete(self) -> "ClaimKeys":
        given = {key: bool(getattr(self, key)) for key in ("table", "loss", "beats", "metric")}
        if self.judge and any(given.values()):
            raise ValueError("a claim with a `judge` takes only `text` and `rule`")
        if not self.judge and (missing := [key for key in given if not given[key]]):
            raise ValueError(f"add {' and '.join(f'`{key}`' for key in missing)}")
        return self


def _spelt(settings: object) -> object:
    if not isinstance(settings, dict):
        return settings or {}
    return {key: spell(value) for key, value in flatten(settings).items()}


class PointKeys(_Keys):
    passage: str
    options: dict[str, Annotated[dict[str, str], BeforeValidator(_spelt)]]
    losses: Names = []

    @model_validator(mode="after")
    def _starts_with_the_default(self) -> "PointKeys":
        changes = [bool(settings) for settings in self.options.values()]
        if len(changes) < 2 or changes[0] or not all(changes[1:]):
            raise ValueError("list the default option first, as {}, then others with settings")
        return self


class ReadingsKeys(_Keys):
    points: dict[str, PointKeys] = Field(min_length=1)
    table: str
    rows: Names = ["odd"]
    columns: Names = []
    check: Names = []
    crossed: bool = True
    tie: float = Field(0.0, ge=0)
    splits: int | None = Field(None, ge=2)


class PaperKeys(_Keys):
    title: str
    protocol: str
    tables: dict[Annotated[str, Field(pattern=r"^[\w-]+$")], TableKeys] = Field(min_length=1)
    claims: list[ClaimKeys] = []
    readings: ReadingsKeys | None = None
    name: str = ""
    year: int = 0  # orders the papers
    studies: Names = []
    views: dict[str, str] = {}
    exhibits: str = ""
    findings: str = ""
    suites: dict[str, Names] = {}
    shared: Any = None  # room for YAML anchors
