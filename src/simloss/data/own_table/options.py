"""The options of dataset=table."""

from pydantic import Field

from simloss.config.spec import Task
from simloss.data.reading.options import ReadOptions
from simloss.data.settings import Word, Words


class TableOptions(ReadOptions):
    """How to read a file, and what its columns mean."""

    target: Word
    noisy_target: Word | None = None
    task: Task | None = None
    positive: Word | None = None
    drop: Words = Field(default=[])
    keep: Words = Field(default=[])
    categorical: Words = Field(default=[])
    drop_small_classes: bool = False
    match_case: bool = False
    group: Word | None = None
    time: Word | None = None
    split: Word | None = None
    text: Word | None = None
    extractor: Word | None = None

    @property
    def roles(self) -> dict[str, str]:
        """The options that give one column a role, with the names that they were given."""
        roles = ("target", "noisy_target", "text", "group", "time", "split")
        return {role: name for role in roles if (name := getattr(self, role)) is not None}
