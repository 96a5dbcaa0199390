"""What the names and cells of a table of scores say about it."""

import re

from simloss.metrics import MEASURES

_COST = re.compile(
    r"\b(r?mse|rmsle|mae|s?mape|err|errors?|(log)?loss|nll|brier|perplexity|(run)?time|seconds|rank)\b"
)
_SUMMARY = re.compile(
    r"((overall|average|avg|mean|median|total|sum|std|sd|wins?|ranks?|of|scores?|acc|accuracy) ?)+"
)
_NO_SCORE = re.compile(
    r"(.* )?(std|stdev|stddev|std dev|stderr)|std .*"
    r"|n|((n|no|num|number) (of )?)?(rows|samples|instances|features|attributes|classes)"
)
_DEVIATION = re.compile(r"(?<=[\d%])\s*(±|\+/-|\+-)\s*[\d.,]+%?$")


def is_cost(metric: str) -> bool:
    """Whether less of it is better. scikit-learn's `neg_` scores are turned already."""
    if known := MEASURES.get(metric.lower()):
        return not known.higher_is_better
    words = _words(metric)
    return bool(_COST.search(words) and "neg " not in words)


def is_summary(name: str) -> bool:
    """Such as the row "Avg. rank"."""
    return bool(_SUMMARY.fullmatch(_words(name)))


def is_no_score(name: str) -> bool:
    """Such as the columns "Ours_std" and "#classes". "CE-SD" may be a method."""
    return name.endswith(("_sd", "_se", "_sem")) or bool(_NO_SCORE.fullmatch(_words(name)))


def without_deviation(cell: object) -> object:
    """80.2 from "80.2 ± 1.2"."""
    return _DEVIATION.sub("", cell) if isinstance(cell, str) else cell


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name.casefold()).strip()
