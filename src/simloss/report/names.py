"""What readers see for a data set, a method, a metric or a protocol."""

import functools
import re
from collections.abc import Iterable
from typing import Any

import yaml

from simloss.files import safe_name
from simloss.locations import CONF
from simloss.metrics import measure
from simloss.text import listing

FLAWS = {
    "psed_paper": "The paper's protocol as we infer it, flaws included: for MLPs one setting, "
    "tuned for CE-PSED, serves every loss.",
    "gl_paper": "The paper's protocol, flaws included: settings are chosen on the test data, and "
    "GL has more candidates than its baseline. For networks this is our inference.",
}
PROTOCOLS = {
    "fair": "Every loss gets the same splits, initial weights and number of candidates. Settings "
    "and epoch are chosen on validation data, and the test data is scored once.",
    "psed_paper": "The PSED paper's set-up as we infer it, flaws included. MLPs follow its "
    "Algorithm 1, with one setting for each data set, tuned for CE-PSED on rows that other "
    "splits test on. ViT and ConvNeXt train end to end and report their last epoch.",
    "gl_paper": "The GL paper's set-up, flaws included: settings are chosen on the test data, "
    "which favours the method with more candidates. For networks this is our inference.",
}


@functools.cache
def _config(group: str, name: str) -> dict[str, Any]:
    path = CONF / group / f"{safe_name(name)}.yaml"
    if not path.is_file():
        return {}
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load(path.read_text(encoding="utf-8"), Loader=loader) or {}


def full_dataset_title(name: str) -> str:
    config = _config("dataset", name)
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
    return model.upper() if loss == "standard" else _config("loss", loss).get("label", loss)


def metric_label(metric: str) -> str:
    return measure(metric).label


def metric_in_text(metric: str) -> str:
    label = metric_label(metric)
    return label.lower() if label[:2].isalpha() and label[1:].islower() else label


def listed(names: Iterable[str], most: int = 6) -> str:
    return listing(dict.fromkeys(names), most)
