"""What the names and cells of a table of scores say about it."""

import re
from collections.abc import Collection

from simloss.errors import ConfigError
from simloss.metrics import MEASURES

_COST = re.compile(
    r"\b(train(ing)?|val(id)?|test|eval|fit|predict|inference|run|wall|cpu|gpu|log)?"
    r"(n?r?msl?e|rms[de]p?|ma[de]|mase|[sw]?mape|err(or)?s?|loss(es)?|nll|brier|ece|crps|pinball|ppl"
    r"|perplexity|[wce]er|fid|regret|deviance|entropy|divergence|distance|costs?|misclassifi\w+|risk"
    r"|fpr|fnr|ranks?|times?|clock|duration|latency|delay|elapsed|secs?|seconds|ms|minutes|hours|memory"
    r"|flops|neg(ative)? log likelihood)\b"
)
_MERIT = re.compile(
    r"\b(acc|accuracy|(roc|pr)?auc|auroc|auprc|f1|f ?(measure|score)|precision|recall|m?ap|r2|mcc"
    r"|kappa|m?iou|dice|bleu|rouge|ndcg|mrr|psnr|ssim|reward|return|correlation|sensitivity"
    r"|specificity|speed ?up|throughput|fps|reduction|saved|savings?|gain|improvement|reciprocal)\b"
)
_NEGATED = re.compile(r"\bneg (?!log likelihood)|\bper (sec(ond)?|s|minute|hour)\b")
_STATED = {
    True: re.compile(r"(?i)↑|\b(higher|larger|more)( \w+){0,2} (better|best)"),
    False: re.compile(r"(?i)↓|\b(lower|smaller|less)( \w+){0,2} (better|best)"),
}
_SUMMARY = {"overall", "average", "avg", "mean", "geomean", "median", "total", "sum", "std", "sd"}
_SUMMARY |= {"win", "wins", "rank", "ranks"}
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


def higher_is_better(metric: str, texts: Collection[str]) -> bool:
    """Obey the metric's name or a stated direction. Other talk of a cost may be a method's name."""
    said = {way for way, form in _STATED.items() if any(map(form.search, [metric, *texts]))}
    said |= _directions(metric)
    if len(said) == 1:
        return said.pop()
    doubts = [metric] if metric else [text for text in texts if False in _directions(text)]
    if said or doubts:
        cause = f"'{doubts[0][:60]}'" if doubts else "The file"
        raise ConfigError(
            f"{cause} leaves open whether higher or lower scores are better. "
            "Add --higher-is-better or --lower-is-better."
        )
    return True


def _directions(name: str) -> set[bool]:
    """Whether higher is better, by each word that tells."""
    if known := MEASURES.get(name.lower()):
        return {known.higher_is_better}
    split = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    text = f"{words(split)} {words(name)}"  # also unsplit, for names like mAP and sMAPE
    if _NEGATED.search(text):  # scikit-learn's neg_log_loss, or rows per second
        return {True}
    return {way for way, form in ((True, _MERIT), (False, _COST)) if form.search(text)}


def summaries(datasets: list[str]) -> list[str]:
    """Such as "Avg. rank" anywhere, and "Mean of 5 sets" after the last data set."""
    found, trailing = [], True
    for name in reversed(datasets):
        trailing &= not _SUMMARY.isdisjoint(words(name).split())
        if trailing or is_summary(name) or is_no_score(name):
            found.append(name)
    return found[::-1]


def is_summary(name: str) -> bool:
    return _SUMMARY.issuperset(words(name).split(" "))


def is_no_score(name: str) -> bool:
    """Such as the columns "Ours_std" and "#classes"."""
    return bool(_NO_SCORE.fullmatch(words(name)))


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


def words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name.casefold()).strip()
