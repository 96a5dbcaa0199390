"""The GL paper's results in two sentences, for a reader who does not know it."""

from simloss.old_report import agreement, effects
from simloss.old_report.claims import FAILS, Judgement
from simloss.old_report.paper import Assessment, spell_reproduced

_WORDINGS = {
    "choice: once for all test folds": "one choice of settings for all folds",
    "choice: on inner folds": "settings chosen on inner folds",
    "solver: Algorithms 1 and 2": "its own solver in place of ours",
    "inputs: standardised": "standardised inputs",
}


def findings(found: Assessment) -> list[str]:
    convex, _, f1, mse = found.judgements
    cells = agreement.compared(found.grids.values())
    refuted = "; a counter-example shows that the loss is not convex, though the paper says so"
    return [
        f"In the paper on the generalised loss, GL, {spell_reproduced(found, cells, _WORDINGS)}"
        f"{refuted if convex.as_published.outcome == FAILS else ''}.",
        _mean_gains(f1, mse),
    ]


def _mean_gains(f1: Judgement, mse: Judgement) -> str:
    clauses, significant = [], []
    for setting, in_f1, in_mse in (
        (
            "tuned on the test data, as we read the paper",
            f1.as_published.gain,
            mse.as_published.gain,
        ),
        ("tuned fairly", f1.fair.gain, mse.fair.gain),
    ):
        points = f"{100 * in_f1.mean:+z.1f} points" if in_f1 else "untested"
        share = effects.spell_gain(in_mse.mean, "mse") if in_mse else "untested"
        clauses.append(f"{points} in F1 and {share} in squared error when {setting}")
        significant += [
            f"that in {name} when {setting.partition(',')[0]}"
            for name, gain in (("F1", in_f1), ("squared error", in_mse))
            if gain and gain.outcome(margin=0) in ("better", "worse")
        ]
    which = f"only {' and '.join(significant)}" if significant else "none"
    return (
        "With our solver, GL's mean gain over the standard loss (positive is better) is "
        f"{', and '.join(clauses)}; "
        f"{which} {'are' if significant[1:] else 'is'} statistically significant."
    )
