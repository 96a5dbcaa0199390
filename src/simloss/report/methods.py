"""How runs were made, in words: a table's caption and the methods paragraph."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from simloss.metrics import measure
from simloss.report import caveats, names
from simloss.report.formats import TEMPLATES
from simloss.report.results import Record
from simloss.text import counted

_NOT_DESCRIBED = ("model.inputs", "loss.views")


def caption(runs: Sequence[Record]) -> str:
    """The protocol in one sentence, and then all that weakens the runs."""
    return " ".join([protocol_sentence(runs), *caveats.caveats(runs)]).strip()


def protocol_sentence(runs: Sequence[Record]) -> str:
    return _render("protocol", runs)


def paragraph(runs: Sequence[Record], tests: str = "") -> str:
    """All that a reader needs to repeat the runs. `tests` says how they were compared."""
    weaknesses = (text.lstrip("†‡!¶ ") for text in caveats.caveats(runs))
    return _render("paragraph", runs, " ".join([tests, *weaknesses]))


def _render(macro: str, runs: Sequence[Record], *arguments: str) -> str:
    finished = [run for run in runs if not run["failure"]]
    macros = _ENVIRONMENT.get_template("methods.txt").module
    return _tidy(getattr(macros, macro)(finished, *arguments)) if finished else ""


def _tidy(text: str) -> str:
    """The template's line breaks mean nothing."""
    return " ".join(text.split()).replace(" ,", ",").replace(" .", ".").replace(" ;", ";")


def _usually(runs: Sequence[Record], phrase: Callable[[Record], str]) -> str:
    """The phrase of most runs, and then those of the others. A run may have none."""
    groups = defaultdict(list)
    for run in runs:
        groups[_tidy(phrase(run))].append(run)
    texts = sorted(filter(None, groups), key=lambda text: -len(groups[text]))
    if not texts:
        return ""
    usual, *others = texts
    if "" in groups:
        return "; ".join(f"{text} {caveats.scope(groups[text], runs)}" for text in texts)
    exceptions = "; ".join(f"{caveats.scope(groups[text], runs)}, {text}" for text in others)
    return f"{usual} (but {exceptions})" if others else usual


def _span(values: Iterable[float], spec: str = ",") -> str:
    """As in "384 to 24,421". Zero stands for not known."""
    known = sorted(filter(None, values))
    return " to ".join(dict.fromkeys(format(value, spec) for value in known[:1] + known[-1:]))


def _spelt(value: object) -> str:
    if isinstance(value, dict) and {"low", "high"} <= set(value):
        scale = " on a log scale" if value.get("log") else ""
        return f"{_spelt(value['low'])} to {_spelt(value['high'])}{scale}"
    if isinstance(value, list):
        return f"{{{', '.join(map(_spelt, value))}}}"
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def _fixed(run: Record, section: str) -> str:
    """The settings of one section that were not searched, as in "q = 0.7"."""
    own = {
        key.removeprefix(f"{section}."): value
        for key, value in run.items()
        if key.startswith(f"{section}.") and key not in _NOT_DESCRIBED and value is not False
    }
    return ", ".join(f"{k} = {_spelt(v)}" for k, v in own.items() if k not in run["searched"])


def _by_method(runs: Sequence[Record], phrases: Callable[[Record], Iterable[str]]) -> str:
    groups = defaultdict(list)
    for run in runs:
        for text in filter(None, phrases(run)):
            groups[text].append(run)
    return "; ".join(f"{text} {caveats.scope(some, runs)}".strip() for text, some in groups.items())


_ENVIRONMENT = TEMPLATES.overlay(trim_blocks=False, lstrip_blocks=False)
_ENVIRONMENT.filters = _ENVIRONMENT.filters | {
    "usually": _usually,
    "span": _span,
    "spelt": _spelt,
    "fixed": _fixed,
    "counted": counted,
    "series": names.series,
    "data_name": names.data_name,
    "method_name": names.method_name,
    "metric": lambda run: names.metric_in_text(measure(run["metric"], run)),
    "chosen": caveats.chosen,
    "chooses_on": caveats.chooses_on,
    "searches": lambda runs: _by_method(
        runs, lambda run: (f"{name} in {_spelt(v)}" for name, v in run["searched"].items())
    ),
    "loss_settings": lambda runs: _by_method(runs, lambda run: [_fixed(run, "loss")]),
}
