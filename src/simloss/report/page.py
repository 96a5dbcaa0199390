"""index.html: one file with its styles and figures inside, so it opens offline."""

import base64
import io
from collections import Counter
from collections.abc import Mapping, Sequence

from PIL import Image

from simloss.report import names
from simloss.report.claims import FAILS, HOLDS, Judgement
from simloss.report.effects import FEWEST_DATASETS
from simloss.report.evidence import Evidence
from simloss.report.exhibits import Exhibit
from simloss.report.figures.style import DPI
from simloss.report.formats import TEMPLATES, to_html
from simloss.report.paper import Paper
from simloss.report.table import Table
from simloss.text import counted

_PARTS = {"own": "Your own sweeps", "audit": "The audit: the losses compared fairly"}
_SCREEN_DPI = 100


def page(
    evidence: Evidence,
    papers: Sequence[Paper],
    findings: list[str],
    judgements: list[Judgement],
    agreement: Table,
    exhibits: list[Exhibit],
    images: Mapping[str, Image.Image],
) -> str:
    environment = TEMPLATES.overlay()
    environment.filters |= {"table": to_html, "counted": counted, "subtitle": _subtitle}
    environment.tests["table"] = lambda item: isinstance(item, Table)
    parts = _PARTS | {paper.part: f"The {paper.name} paper" for paper in papers}
    shown = {part: [e for e in exhibits if e.part == part and e.items] for part in parts}
    facts = [result.facts for result in evidence.results]
    return environment.get_template("page.html").render(
        findings=findings,
        papers=papers,
        judgements=judgements,
        tones={HOLDS: "good", FAILS: "bad"},
        fewest=FEWEST_DATASETS,
        agreement=agreement,
        parts=[(part, title, shown[part]) for part, title in parts.items() if shown[part]],
        missing=[
            each for each in exhibits if each.part != "own" and (each.progress or not each.items)
        ],
        images={name: _embedded(image) for name, image in images.items()},
        protocols=names.protocols(),
        runs=len(facts),
        reduced=sum(result.cell.budget != "full" for result in evidence.results),
        stand_ins=sum(each.origin != "original" for each in facts),
        hardware=sorted(Counter(each.hardware or "unknown" for each in facts).items()),
        commits=sorted({each.commit[:7] for each in facts} - {""}),
    )


def _subtitle(table: Table, exhibit: Exhibit) -> str:
    """A table's title without what its section's heading has said."""
    rest = table.title.removeprefix(exhibit.title).replace(f" ({exhibit.protocol})", "")
    return rest[2].upper() + rest[3:] if rest.startswith((", ", ": ")) else f"Results{rest}"


def _embedded(image: Image.Image) -> dict[str, str | int]:
    file = io.BytesIO()
    image.save(file, "webp", lossless=True)
    width, height = (round(side * _SCREEN_DPI / DPI) for side in image.size)
    return {"data": base64.b64encode(file.getvalue()).decode(), "width": width, "height": height}
