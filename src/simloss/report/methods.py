"""How runs were made, in words: a table's caption and the methods paragraph."""

from collections.abc import Callable, Iterable, Sequence

from simloss.metrics import measure
from simloss.report import caveats, names
from simloss.report.formats import TEMPLATES
from simloss.report.results import Record
from simloss.text import counted


def caption(runs: Sequence[Record]) -> str:
    """The protocol in one sentence, and then all that weakens the runs."""
    return " ".join([protocol_sentence(runs), *caveats.caveats(runs)]).strip()


def protocol_sentence(runs: Sequence[Record]) -> str:
    return _render("protocol", runs)


def paragraph(runs: Sequence[Record], tests: str = "") -> str:
    """All that a reader needs to repeat the runs. `tests` adds to how they were compared."""
    weaknesses = (text.lstrip("†‡!¶ ") for text in caveats.caveats(runs))
    return _render("paragraph", runs, " ".join([tests, *weaknesses]))


def _render(macro: str, runs: Sequence[Record], *arguments: str) -> str:
    finished = [run for run in runs if not run["failure"]]
    macros = _ENVIRONMENT.get_template("methods.txt").module
    return _tidy(getattr(macros, macro)(finished, *arguments)) if finished else ""


def _tidy(text: str) -> str:
    """The template's line breaks mean nothing."""
    return " ".join(text.split()).replace(" ,", ",").replace(" .", ".").replace(" ;", ";")


def _each(runs: Sequence[Record], phrase: Callable[[Record], str], joint: str = ", or ") -> str:
    return joint.join(caveats.described(runs, lambda run: [_tidy(phrase(run))], most=30))


def _span(values: Iterable[float], spec: str = ",") -> str:
    """As in "384 to 24,421", without zeros."""
    known = sorted(filter(None, values))
    return " to ".join(dict.fromkeys(format(value, spec) for value in known[:1] + known[-1:]))


def _rows(runs: Sequence[Record], part: str) -> str:
    """Nothing if a run did not store its count, since the others' would be read as its own."""
    counts = [run[f"{part}_rows"] for run in runs]
    return _span(counts) if all(counts) else ""


def _spelt(value: object) -> str:
    if isinstance(value, dict) and {"low", "high"} <= set(value):
        scale = " on a log scale" if value.get("log") else ""
        return f"{_spelt(value['low'])} to {_spelt(value['high'])}{scale}"
    if isinstance(value, list):
        return f"{{{', '.join(map(_spelt, value))}}}"
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def _fixed(run: Record, section: str) -> str:
    """The settings of one section that were not searched, as in "q = 0.7"."""
    own = {k.removeprefix(f"{section}."): v for k, v in run.items() if k.startswith(f"{section}.")}
    skipped = ("inputs", "views", *run["searched"])  # the template words these
    shown = {k: v for k, v in own.items() if v is not False and k not in skipped}
    return ", ".join(f"{key} = {_spelt(value)}" for key, value in shown.items())


_ENVIRONMENT = TEMPLATES.overlay(trim_blocks=False, lstrip_blocks=False)
_ENVIRONMENT.filters = _ENVIRONMENT.filters | {
    **{f.__name__.lstrip("_"): f for f in (_each, _span, _rows, _spelt, _fixed)},
    **{f.__name__: f for f in (counted, names.series, names.data_name, names.method_name)},
    **{f.__name__: f for f in (caveats.chosen, caveats.chooses_on)},
    "metric": lambda run: names.metric_in_text(measure(run["metric"], run)),
}
