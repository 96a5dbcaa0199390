"""index.html: one file with its styles, script and figures inside, so it opens offline."""

import base64
import io
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from PIL import Image

from simloss.old_report import effects, names, overview
from simloss.old_report.build import Report, paper_grids
from simloss.old_report.claims import FAILS, HOLDS
from simloss.old_report.exhibits import Exhibit, Part
from simloss.old_report.figures.style import DPI
from simloss.old_report.formats import TEMPLATES, to_html
from simloss.old_report.table import Table
from simloss.old_report.verdicts import MOST_SENTENCES
from simloss.text import counted

_SCREEN_DPI = 110


def page(report: Report, images: Mapping[str, Image.Image]) -> str:
    environment = TEMPLATES.overlay()
    environment.filters |= {"table": to_html, "counted": counted, "subtitle": _subtitle}
    environment.tests["table"] = lambda item: isinstance(item, Table)
    results = report.evidence.results
    grids = [g for g in paper_grids(report.papers) if report.is_reference or g.filled_rows]
    used = {result.cell.protocol for result in results} | {e.protocol for e in report.exhibits}
    return environment.get_template("page.html").render(
        report=report,
        own=_filled([report.own]),
        extra=_filled(report.extra),
        paper_parts=_filled(report.paper_parts),
        most_sentences=MOST_SENTENCES,
        tones={HOLDS: "good", FAILS: "bad"} | effects.OUTCOME_TONES,
        fewest=effects.FEWEST_DATASETS,
        agreement=overview.agreement_table(grids),
        missing=[e for p in report.paper_parts for e in p.exhibits if e.progress or not e.items],
        images={name: _embedded(image) for name, image in images.items()},
        protocols={name: notes for name, notes in names.protocols().items() if name in used},
        runs=len(results) + sum(len(part.cells) for part in report.extra),
        reduced=sum(result.cell.budget != "full" for result in results),
        stand_ins=sum(result.facts.origin != "original" for result in results),
        stale=sum(bool(result.stale) for result in results),
        hardware=sorted(Counter(result.facts.hardware or "unknown" for result in results).items()),
        commits=sorted({result.facts.commit[:7] for result in results} - {""}),
    )


def _filled(parts: Sequence[Part]) -> list[Part]:
    filled = [replace(part, exhibits=[e for e in part.exhibits if e.items]) for part in parts]
    return [part for part in filled if part.exhibits]


def _subtitle(table: Table, exhibit: Exhibit) -> str:
    """A table's title without what its section's heading has said."""
    if not table.title.startswith(exhibit.title):
        return table.title
    rest = table.title.removeprefix(exhibit.title).replace(f" ({exhibit.protocol})", "")
    return rest[2].upper() + rest[3:] if rest.startswith((", ", ": ")) else f"Results{rest}"


def _embedded(image: Image.Image) -> dict[str, str | int]:
    file = io.BytesIO()
    image.save(file, "webp", lossless=True)
    width, height = (round(side * _SCREEN_DPI / DPI) for side in image.size)
    return {"data": base64.b64encode(file.getvalue()).decode(), "width": width, "height": height}
