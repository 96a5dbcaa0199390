"""What the names and cells of a table of scores say about it."""

import re
from typing import Literal

from simloss.metrics import MEASURES

_COST = re.compile(
    r"\b(n?r?msl?e|mae|mase|[sw]?mape|err(or)?s?|(log)?loss(es)?|nll|brier|ece|perplexity|ppl|[wce]er"
    r"|fid|regret|deviance|entropy|divergence|distance|cost|misclassification|fpr|fnr|ranks?"
    r"|(run|wall|cpu|gpu)?times?|duration|latency|delay|elapsed|sec(ond)?s?|ms|minutes|hours"
    r"|memory|flops|wall ?clock|rmsep"
    r"|(train(ing)?|val(id)?|test|eval|fit|predict|inference)(r?mse|mae|nll|loss|err(or)?|time))\b"
)
_MERIT = re.compile(
    r"\b(acc|accuracy|(roc|pr)?auc|auroc|auprc|f1|f ?(measure|score)|precision|recall|m?ap|r2|mcc"
    r"|kappa|m?iou|dice|bleu|rouge|ndcg|mrr|psnr|ssim|reward|return|correlation|sensitivity"
    r"|specificity|speed ?up|throughput|fps|reduction|saved|savings?|gain|improvement)\b"
)
_TURNED = re.compile(r"\b(per (sec(ond)?|s|minute|hour)|reciprocal)\b")
_PREPOSITION = re.compile(r"\b(at|by|in|of|on|over|per|to|under|vs|with)\b")
_SUMMARY = re.compile(
    r"((overall|average|avg|mean|median|total|sum|std|sd|wins?|ranks?|of|scores?|acc|accuracy) ?)+"
)
_NO_SCORE = re.compile(
    r"(.* )?(std|stdev|stddev|std dev|stderr)|std .*"
    r"|n|((n|no|num|number) (of )?)?(rows|samples|instances|features|attributes|classes)"
)
_EMPHASIS = re.compile(r"\\(text(bf|it)|math(bf|it|rm)|bm|bf|emph|underline|small|tiny|scriptsize)")
_SUBSCRIPT = re.compile(r"(?<=[\d}])_\{\s*[\d.]+\s*\}")  # a deviation without its sign
_MARKUP = re.compile(r"\\[,;! \\]|\\d?dagger|\\ast|</?(b|i|u|strong|em)>|[*_$^{}~†‡•]")
_PRINTED = re.compile(
    r"(?P<score>[-+−]?[.,]?\d([\d.,'’]|\s(?=\d{3}))*([eE][-+]?\d+)? ?%?)\s*"
    r"((±|\+/-|\+-)\s*[\d.,]+([eE][-+]?\d+)? ?%?)?\s*([(\[][-+±–\d.,;%\s]+[)\]])?"
)


def direction(metric: str) -> Literal["higher", "lower", "both", "unknown"]:
    """Which is better by the name; "both" for one like `loss_in_accuracy`, which says either."""
    if known := MEASURES.get(metric.lower()):
        return "higher" if known.higher_is_better else "lower"
    split = _words(re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", metric))
    words = f"{split} {_words(metric)}"  # also unsplit, for names like mAP and sMAPE
    if "↑" in metric or "↓" in metric:
        return "higher" if "↑" in metric else "lower"
    if re.search(r"\bneg(ative)? log likelihood", words):
        return "lower"
    if re.search(r"\bneg\b", words) or _TURNED.search(words):  # scikit-learn's are turned already
        return "higher"
    cost, merit = _COST.search(words), _MERIT.search(words)
    if cost and merit and not _PREPOSITION.search(words):  # the last decides: dice loss, time saved
        terms = [word for word in split.split() if _COST.fullmatch(word) or _MERIT.fullmatch(word)]
        return direction(terms[-1]) if terms else "both"
    return "both" if cost and merit else "lower" if cost else "higher" if merit else "unknown"


def is_cost(metric: str) -> bool:
    return direction(metric) == "lower"


def is_summary(name: str) -> bool:
    """Such as the row "Avg. rank"."""
    return bool(_SUMMARY.fullmatch(_words(name)))


def is_no_score(name: str) -> bool:
    """Such as the columns "Ours_std" and "#classes". "CE-SD" may be a method."""
    return name.endswith(("_sd", "_se", "_sem")) or bool(_NO_SCORE.fullmatch(_words(name)))


def without_deviation(cell: object) -> object:
    """80.2 from a score as papers print it: "80.2 ± 1.2", "80.2(1.2)*" or "**80.2**"."""
    if not isinstance(cell, str):
        return cell
    bare = _SUBSCRIPT.sub("", _EMPHASIS.sub("", cell))
    if re.search(r"\d[*_^~{}$]+\d", bare):  # 1_2 is not 12
        return cell
    bare = _MARKUP.sub("", bare).replace("\\pm", "±").replace("\\%", "%")
    printed = _PRINTED.fullmatch(bare.strip())
    return printed["score"].strip() if printed else cell


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name.casefold()).strip()
