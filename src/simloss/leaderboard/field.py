"""The losses on the leaderboard, and the test of what each was made for."""

from dataclasses import dataclass

BASELINE = "ce"
CONDITIONS = ("clean", "noise20", "noise40", "pair30", "longtail", "few")


@dataclass(frozen=True)
class Purpose:
    """A loss serves it if it beats the baseline in this metric, averaged over these conditions."""

    text: str
    conditions: tuple[str, ...]
    metric: str
    losses: tuple[str, ...]
    measured: bool = True  # false where the metric is only the nearest thing that we have
    parity: bool = False  # whether matching the baseline is all that was claimed


PURPOSES = (
    Purpose(
        "Label noise",
        ("noise20", "noise40", "pair30"),
        "accuracy",
        ("mae", "gce", "sce", "nce_rce"),
    ),
    Purpose(
        "Imbalance",
        ("longtail",),
        "balanced_accuracy",
        ("class_balanced", "logit_adjusted", "ldam", "focal"),
    ),
    Purpose("Calibration", ("clean",), "ece", ("smoothing", "focal", "squentropy")),
    Purpose(
        "Accuracy",
        ("clean",),
        "accuracy",
        (
            *("smoothing", "confidence_penalty", "poly1", "squentropy", "hinge", "supcon"),
            *("ce_sed", "ce_inform", "ce_psed", "gl_g"),
        ),
    ),
    Purpose("Matching CE", ("clean",), "accuracy", ("square",), parity=True),
    Purpose("Unfamiliar inputs", ("clean",), "accuracy", ("logit_norm",), measured=False),
    Purpose(
        "Matching identities",
        ("clean",),
        "accuracy",
        ("arcface", "center", "triplet"),
        measured=False,
    ),
)
FIELD = (BASELINE, *dict.fromkeys(loss for purpose in PURPOSES for loss in purpose.losses))
