"""Where a sweep's tables go, so that they never replace another sweep's."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from simloss.files import safe_name
from simloss.old_report.figures.style import Picture
from simloss.old_report.output import Output
from simloss.old_report.table import Table
from simloss.store.run import Cell

_OWNERS = ".sweeps"  # for each table or figure, a file that names the sweep that wrote it
_SMOKE = "smoke-"


def sweep_output(
    results: Path, cells: Collection[Cell], items: Sequence[Table | Picture], tag: str | None
) -> Output:
    """With the items written. A folder of its own gives LaTeX labels of its own."""
    folder = _claim_folder(results / "report", cells, [item.name for item in items], tag)
    output = Output(folder, study="" if folder == results / "report" else folder.name)
    for item in items:
        output.write(item)
    return output


def _claim_folder(
    report: Path, cells: Collection[Cell], names: Iterable[str], tag: str | None
) -> Path:
    """The report's folder or the tag's, unless another set of cells has one of `names` there."""
    slugs = "\n".join(sorted({cell.slug for cell in cells}))
    smoke = all(cell.budget == "smoke" for cell in cells)
    sweep = _SMOKE * smoke + hashlib.sha256(slugs.encode()).hexdigest()[:8]
    usual = report / "sweeps" / safe_name(tag) if tag else report
    records = [usual / _OWNERS / name for name in names]
    if all(_is_free(record, sweep) for record in records) and all(
        _take(record, sweep) for record in records
    ):
        return usual
    losses = "-".join(sorted({cell.loss for cell in cells})[:3])
    return report / "sweeps" / f"{safe_name(tag or losses)}-{sweep}"


def _is_free(record: Path, sweep: str) -> bool:
    """A smoke run only tries the plumbing, so its copy of a paper's table gives way."""
    owner = record.read_text() if record.exists() else sweep
    return owner == sweep or (owner.startswith(_SMOKE) and not sweep.startswith(_SMOKE))


def _take(record: Path, sweep: str) -> bool:
    record.parent.mkdir(parents=True, exist_ok=True)
    try:
        with record.open("x") as file:  # of two sweeps that end together, one creates it
            file.write(sweep)
    except FileExistsError:
        if not _is_free(record, sweep):
            return False
        record.write_text(sweep)
    return True
