"""The options of dataset=table."""

from pydantic import Field

from simloss.config.spec import Task
from simloss.data.reading.options import ReadOptions
from simloss.data.settings import Word, Words


class TableOptions(ReadOptions):
    """How to read a file, and what its columns mean."""

    target: Word
    task: Task | None = None
    positive: Word | None = None
    drop: Words = Field(default=[])
    categorical: Words = Field(default=[])
    drop_small_classes: bool = False
    match_case: bool = False
    group: Word | None = None
    time: Word | None = None
    split: Word | None = None

    @property
    def split_columns(self) -> dict[str, str]:
        """Those of group, time and split that name a column."""
        named = {"group": self.group, "time": self.time, "split": self.split}
        return {option: name for option, name in named.items() if name is not None}
