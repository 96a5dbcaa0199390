"""The CSV of `simloss export` as a plain long table of scores."""

import pandas as pd

from simloss.errors import DataError

_METHOD = ["model", "loss", "variant", "protocol", "budget"]
_DATA_SETTING = r"(?:^|;)(dataset\.[^;]*)"
_SOURCE_SETTING = r"(?:^|;)(dataset\.(?:path|target|sheet|id)=[^;]*)"


def is_export(frame: pd.DataFrame) -> bool:
    return {"run", "dataset", "metric", "value", *_METHOD} <= set(frame)


def conditions_of(export: pd.DataFrame) -> pd.Series:
    """Each row's condition: "clean", "noise40", or "noise40;condition.noise=0.3"."""
    found = _settings(export, r"(?:^|;)(condition[.=][^;]*)")
    return found.str.removeprefix("condition=").replace("", "clean")


def from_export(export: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A method is named by what varies among model, loss, variant, protocol and budget."""
    if len(conditions := conditions_of(export).unique()) > 1:
        choices = " or ".join(f"--where condition={name}" for name in conditions)
        raise DataError(f"Methods are compared within one condition. Add {choices}.")
    # Two files, or two targets, are two data sets. One file read in two ways is one.
    names, settings = export["dataset"], _settings(export, _DATA_SETTING)
    shares_name = (settings.groupby(names).transform("nunique") > 1) & (settings != "")
    titles = names.mask(shares_name, names + " (" + settings + ")")
    sources = names.mask(settings.str.contains("path="), "") + _settings(export, _SOURCE_SETTING)
    again = titles != titles.groupby(sources).transform("first")
    export = export.assign(dataset=titles)[~again]

    parts = export[_METHOD].astype("string").fillna("")
    parts["variant"] = parts["variant"].str.replace(_DATA_SETTING, "", regex=True).str.lstrip(";")
    varying = [name for name in _METHOD if parts[name].nunique() > 1] or ["loss"]
    methods = [" ".join(filter(None, row)) or "default" for row in parts[varying].to_numpy()]
    origins = export.get("origin", pd.Series("original", export.index))
    remarks = {
        "Left out as data that is counted already": titles[again],
        "Stand-in data": export["dataset"][origins == "stand-in"],
        "Reduced budget": parts["budget"][parts["budget"] != "full"],
    }
    notes += [f"{text}: {', '.join(some.unique())}." for text, some in remarks.items() if len(some)]
    return export.filter(["dataset", "split", "repeat", "value"]).assign(method=methods)


def _settings(export: pd.DataFrame, pattern: str) -> pd.Series:
    return export["variant"].astype("string").fillna("").str.findall(pattern).map(";".join)
