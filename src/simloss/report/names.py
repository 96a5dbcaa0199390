"""What readers see for a data set, a method, a metric or a protocol."""

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import yaml

from simloss.files import safe_name
from simloss.locations import CONF
from simloss.metrics import Measure
from simloss.report.results import Record, spell_settings
from simloss.text import listing


@dataclass(frozen=True)
class ProtocolNotes:
    summary: str = ""
    flaw: str = ""
    corrected_test: bool = True
    held_out: str = "validation"


@functools.cache
def built_in(group: str, name: str) -> dict[str, Any]:
    path = CONF / group / f"{safe_name(name)}.yaml"
    if not path.is_file():
        return {}
    return yaml.load(path.read_text(encoding="utf-8"), yaml.CSafeLoader) or {}


STANDARD_LOSSES = tuple(built_in("", "standard_losses").values())


def protocol_notes(name: str) -> ProtocolNotes:
    return ProtocolNotes(**built_in("", "protocol_notes").get(name, {}))


def full_dataset_title(name: str) -> str:
    config = built_in("dataset", name)
    return config.get("title", name) if config.get("name") == name else name


@functools.cache
def dataset_title(name: str) -> str:
    """The title with no more of its brackets than it takes to tell it from the others."""

    def shorter(title: str) -> list[str]:
        return [title.partition(" (")[0], re.sub(r",.*\)$", ")", title), title]

    full = full_dataset_title(name)
    if full == name:
        return name
    others = [p.stem for p in (CONF / "dataset").glob("*.yaml") if p.stem != name]
    taken = {title for other in others for title in shorter(full_dataset_title(other))}
    return next((title for title in shorter(full) if title not in taken), full)


def loss_label(loss: str, model: str = "") -> str:
    """An estimator with its usual loss goes by the estimator's name."""
    return model.upper() if loss == "standard" else built_in("loss", loss).get("label", loss)


def data_name(run: Record) -> str:
    return run.get("title") or dataset_title(run["dataset"])


def method_name(run: Record) -> str:
    return run["label"] or loss_label(run["loss"], run["model"])


def condition_name(run: Record) -> str:
    """The condition's label, with any of its settings that were changed."""
    config = built_in("condition", run["condition"])
    label = run["condition_label"] or config.get("condition", config).get("label")
    own = spell_settings({k: v for k, v in run["changed"].items() if k.startswith("condition.")})
    if own and run["condition"] == "clean":
        return own
    return f"{label or run['condition']} ({own})" if own else label or run["condition"]


def metric_in_text(metric: Measure) -> str:
    label = metric.label
    is_word = label[:2].isalpha() and label[1:].islower() and not label.startswith("Brier")
    return label.lower() if is_word else label


def listed(names: Iterable[str], most: int = 6) -> str:
    return listing(dict.fromkeys(names), most)


def series(words: Iterable[str], conjunction: str = "and", most: int = 6) -> str:
    """As in "a, b and c"."""
    distinct = list(dict.fromkeys(words))
    if not 1 < len(distinct) <= most:
        return listed(distinct, most)
    return f"{', '.join(distinct[:-1])} {conjunction} {distinct[-1]}"
