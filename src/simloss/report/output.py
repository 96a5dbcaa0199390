"""Writing tables and pictures into a report's folder."""

import hashlib
import io
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from simloss.files import atomic_write, safe_name
from simloss.report.figures.look import USUAL, Look
from simloss.report.figures.style import DPI, Picture, render
from simloss.report.formats import markdown_text, numbers_to_csv, to_csv, to_markdown
from simloss.report.latex import latex_paragraph, to_latex
from simloss.report.sections import Item
from simloss.store.run import Cell


@dataclass
class Output:
    folder: Path
    look: Look = USUAL
    study: str = ""  # keeps its LaTeX labels apart from another study's
    metrics_together: bool = False
    written: list[str] = field(default_factory=list)

    def write(self, *items: Item) -> None:
        for item in items:
            if isinstance(item, Picture):
                pdf, image = render(item, self.look)
                image.save(png := io.BytesIO(), "png", dpi=(DPI, DPI))
                self.file(f"figures/{item.name}.pdf", pdf)
                self.file(f"figures/{item.name}.png", png.getvalue())
                self.file(f"figures/{item.name}.csv", numbers_to_csv(item.numbers()))
            else:
                latex = to_latex(item, self.look.width, self.metrics_together, self.study)
                self.file(f"tables/{item.name}.md", to_markdown(item))
                self.file(f"tables/{item.name}.tex", latex)
                self.file(f"tables/{item.name}.csv", to_csv(item))

    def methods(self, paragraphs: Sequence[str]) -> None:
        for extension, spell in (("md", markdown_text), ("tex", latex_paragraph)):
            self.file(f"methods.{extension}", "\n\n".join(map(spell, paragraphs)) + "\n")

    def file(self, name: str, content: str | bytes) -> None:
        self.written.append(name)
        with atomic_write(self.folder / name) as scratch:
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)

    def remove_leftovers(self) -> None:
        """Delete what the last report here wrote and this one did not, and nothing else."""
        record = self.folder / ".written"
        earlier = record.read_text(encoding="utf-8").splitlines() if record.is_file() else []
        for name in set(earlier) - set(self.written):
            if re.fullmatch(r"((tables|figures)/[\w-]+|methods)\.\w+|[\w-]+\.html", name):
                (self.folder / name).unlink(missing_ok=True)
        self.file(record.name, "".join(f"{name}\n" for name in sorted(self.written)))

    def listing(self) -> str:
        stems = dict.fromkeys(name.rpartition(".")[0] for name in self.written)
        return "\n  ".join([f"Written to {self.folder}:", *(f"{stem}.*" for stem in stems)])


def sweep_output(
    results: Path, cells: Collection[Cell], items: Sequence[Item], tag: str | None
) -> Output:
    """Write a sweep's items, into a folder of their own if they would replace another sweep's."""
    sweep = hashlib.sha256("\n".join(sorted({c.slug for c in cells})).encode()).hexdigest()[:8]
    study, sweeps = safe_name(tag) if tag else "", results / "report" / "sweeps"
    output = Output(sweeps / study if study else sweeps.parent, study=study)
    owners = [output.folder / ".sweeps" / item.name for item in items]
    with FileLock(results / "locks" / "report.lock"):  # two sweeps may end together
        if any(owner.exists() and owner.read_text() != sweep for owner in owners):
            losses = "-".join(sorted({cell.loss for cell in cells})[:3])
            study = f"{safe_name(tag or losses)}-{sweep}"
            output = Output(sweeps / study, study=study)
        elif any(cell.budget != "smoke" for cell in cells):  # a smoke run's tables may be replaced
            for owner in owners:
                with atomic_write(owner) as scratch:
                    scratch.write_text(sweep)
    for item in items:  # the gains and CD diagrams of other runs must not stand beside a table
        for views in (f"tables/{item.name}_gains.*", f"figures/{item.name}_cd_*"):
            for path in output.folder.glob(views):
                path.unlink(missing_ok=True)
    output.write(*items)
    return output
