"""The keys of a graph data set's YAML."""

from typing import Literal

from pydantic import Field

from simloss.config.spec import Task
from simloss.data.fetch import File
from simloss.data.graphs.graph2vec import Graph2VecSettings
from simloss.data.settings import OpenSettings, UserPath, WithoutSplitColumns


class Official(File):
    """An archive of the TU collection; `{name}` in its path and addresses is the set's name."""

    tu_name: str | None = None
    index: File | None = None  # lists the graphs to take


class Files(OpenSettings):
    local: File | None = Field(default=None, alias="copy")
    official: list[Official] = Field(default=[])
    structure_sha256: str | None = None


class GraphSettings(WithoutSplitColumns):
    name: str
    tu_name: str | None = None
    path: UserPath | None = None
    node_features: Literal["auto", "labels", "attributes", "both", "degree", "constant"] = "auto"
    task: Task | None = None
    target: int | None = None
    parts: dict[str, tuple[int, int]] = Field(default={})  # each one's start and stop
    graph2vec: Graph2VecSettings = Graph2VecSettings()
    files: Files = Files()
