"""What a report consists of: pages of sections, which hold tables and pictures."""

from dataclasses import dataclass, field

from simloss.report.figures.style import Picture
from simloss.report.table import Table

Item = Table | Picture


@dataclass(frozen=True)
class Section:
    name: str  # `--only NAME` writes its items
    title: str
    items: list[Item] = field(default_factory=list)  # none if nothing was run
    command: str = ""  # that makes its runs
    methods: str = ""  # a paragraph


@dataclass(frozen=True)
class Page:
    """Of a sweep, a leaderboard or a paper. The front page repeats its findings and caveats."""

    name: str  # the stem of its file
    title: str
    sections: list[Section]
    lead: str = ""
    findings: list[str] = field(default_factory=list)  # one plain sentence each
    caveats: list[str] = field(default_factory=list)
    picture: Picture | None = None  # one of its own, which the front page may show
    is_own: bool = False  # whether it is about the reader's own loss

    @property
    def items(self) -> list[Item]:
        return [item for section in self.sections for item in section.items]
