"""Writing tables and pictures into a report's folder."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from simloss.files import atomic_write
from simloss.report.figures.look import USUAL, Look
from simloss.report.figures.style import DPI, Picture, render
from simloss.report.formats import markdown_text, numbers_to_csv, to_csv, to_markdown
from simloss.report.latex import latex_paragraph, to_latex
from simloss.report.table import Table

_RECORD = ".written"


class Output:
    def __init__(
        self, folder: Path, look: Look = USUAL, *, study: str = "", metrics_together: bool = False
    ) -> None:
        self.folder, self.look = folder, look
        self._to_latex = partial(to_latex, width=look.width, together=metrics_together, study=study)
        self.written: list[Path] = []
        self.sizes: dict[str, tuple[int, int]] = {}  # of the pictures, in pixels

    def write(self, item: Table | Picture) -> None:
        if isinstance(item, Picture):
            self.picture(item)
        else:
            self.table(item)

    def methods(self, paragraphs: Sequence[str]) -> None:
        for extension, spell in (("md", markdown_text), ("tex", latex_paragraph)):
            self.text(f"methods.{extension}", "\n\n".join(map(spell, paragraphs)) + "\n")

    def text(self, name: str, text: str) -> None:
        with atomic_write(self._path(name)) as scratch:
            scratch.write_bytes(text.encode())

    def table(self, table: Table) -> None:
        for extension, write in (("md", to_markdown), ("tex", self._to_latex), ("csv", to_csv)):
            self.text(f"tables/{table.name}.{extension}", write(table))

    def picture(self, picture: Picture) -> None:
        pdf, image = render(picture, self.look)
        with atomic_write(self._path(f"figures/{picture.name}.pdf")) as scratch:
            scratch.write_bytes(pdf)
        with atomic_write(self._path(f"figures/{picture.name}.png")) as scratch:
            image.save(scratch, "png", dpi=(DPI, DPI))
        self.text(f"figures/{picture.name}.csv", numbers_to_csv(picture.numbers()))
        self.sizes[picture.name] = image.size

    def remove_leftovers(self) -> None:
        """Delete what the last report here wrote and this one did not, and nothing else."""
        record = self.folder / _RECORD
        names = sorted(path.relative_to(self.folder).as_posix() for path in self.written)
        earlier = record.read_text(encoding="utf-8").splitlines() if record.is_file() else []
        for name in set(earlier) - set(names):
            if re.fullmatch(r"((tables|figures)/[\w-]+|methods)\.\w+|[\w-]+\.html", name):
                (self.folder / name).unlink(missing_ok=True)
        self.text(_RECORD, "".join(f"{name}\n" for name in names))

    def remove_earlier(self, name: str) -> None:
        """Delete the gains and CD diagrams of other runs, which would stand beside this table."""
        for views in (f"tables/{name}_gains.*", f"figures/{name}_cd_*"):
            for path in set(self.folder.glob(views)) - set(self.written):
                path.unlink(missing_ok=True)

    def listing(self) -> str:
        """What was written, with one line for a table's or a figure's several formats."""
        formats: dict[Path, list[str]] = {}
        for path in self.written:
            formats.setdefault(path.with_suffix(""), []).append(path.suffix[1:])
        lines = [
            f"{stem}.{kinds[0]}" if len(kinds) == 1 else f"{stem}.{{{','.join(kinds)}}}"
            for stem, kinds in formats.items()
        ]
        return "\n  ".join(["Written:", *lines])

    def _path(self, name: str) -> Path:
        self.written.append(self.folder / name)
        return self.written[-1]
