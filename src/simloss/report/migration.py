"""Reading format 1 of a reference folder's runs.csv, which packed settings into strings."""

import numpy as np
import pandas as pd

from simloss.report.results import CELL, FACTS, Record, changed_settings, value_of
from simloss.store.run import parse_variant

_SPLITTING = ("scheme", "splits", "test_fraction", "shuffle", "max_rows")
_SECTIONS = {
    **dict.fromkeys(["noise", "pairs", "imbalance", "rows"], "condition"),
    **dict.fromkeys(["optimizer", "schedule"], "trainer"),
    "split": "dataset",
}
_SAME = (
    "origin note task rows features classes imbalance test_to_train seconds candidates at_edge "
    "study hardware device commit checksum"
)
_LOST_WARNING = "It stored a warning, whose text this folder does not hold."


def from_format_1(lines: list[dict[str, str]], scores: pd.DataFrame) -> list[Record]:
    shapes = (scores.groupby("run")[["split", "repeat"]].max() + 1).to_dict("index")
    by_metric = scores.pivot(index=["run", "split", "repeat"], columns="metric", values="value")
    names = ["accuracy", "balanced_accuracy"]
    ours, majority = (
        by_metric.reindex(columns=[prefix + name for name in names]).to_numpy()
        for prefix in ("", "majority_")
    )
    # Without predictions, scoring as the largest class does in several splits has to tell.
    alike = pd.Series(np.isclose(ours, majority, rtol=0, atol=1e-9).all(axis=1), by_metric.index)
    one_class = alike.groupby("run").all()
    records = []
    for line in lines:
        shape = shapes.get(line["run"], {"split": 0, "repeat": 0})
        splits, repeats = int(shape["split"]), int(shape["repeat"])
        sizes = {"splits": splits, "repeats": repeats, "shared_test": splits == 1}
        sizes["seeds_only"] = splits == 1
        records.append(
            _record(line) | sizes | {"one_class": splits > 1 and bool(one_class[line["run"]])}
        )
    return records


def _record(line: dict[str, str]) -> Record:
    *splitting, seed, _ = map(_value, line["splitting"].split())
    settings = {f"protocol.{key}": value for key, value in zip(_SPLITTING, splitting, strict=True)}
    for key, text in parse_variant(line.get("setup", "")).items():
        settings[f"{_SECTIONS.get(key, 'protocol')}.{key}"] = _value(text)
    if line.get("split_by"):
        settings[f"dataset.{line['split_by']}"] = True
    settings |= changed_settings(line["settings"]) | changed_settings(line["variant"])
    searched = parse_variant(line.get("searched", ""))
    return {
        **{name: line[name] for name in ("run", *CELL)},
        **{key: value for key, value in settings.items() if value is not None},
        **{name: type(FACTS[name])(line[name]) for name in _SAME.split() if name in line},
        "label": line.get("label", "") if line["loss"] != "standard" else "",
        "seed": seed,
        "metric": line["chosen_by"],
        "gamma_s": [float(text) for text in line["gamma_s"].split()],
        "searched": {name: [*map(_value, text.split(", "))] for name, text in searched.items()},
        "versions": parse_variant(line.get("versions", "")),
        "warnings": [_LOST_WARNING] if int(line["warnings"]) else [],
    }


def _value(text: str) -> object:
    return value_of({"True": "true", "False": "false", "None": "null"}.get(text, text))
