"""Giving each cell of a sweep the settings that it has, and refusing those that no cell has."""

from simloss.errors import ConfigError
from simloss.sweep.checks import unknown_key
from simloss.sweep.composing import Composer
from simloss.sweep.job import Job
from simloss.sweep.specs import flatten, settings

# Their keys are a constructor's or a feed's own, so `+` may add to them.
_OPEN_SECTIONS = ("model.", "loss.", "trainer.augment.")


def fit_settings(composer: Composer, cells: list[list[str]]) -> list[list[str]]:
    """In `loss=ce,ce_psed loss.kernel=rbf`, for one, the kernel is left out for `ce`."""
    fitted = [[text for text in cell if _applies(composer, text, cell)] for cell in cells]
    applied = {text for cell in fitted for text in cell}
    for cell in cells:
        for text in cell:
            if text not in applied:
                known = sorted(_keys(composer, cell) | {"experiment"})
                raise unknown_key(composer.parse(text).key_or_group, known)
    return fitted


def without_effect(jobs: list[Job]) -> list[str]:
    """Settings that exist but that no run reads, such as a weight for `loss=ce`."""
    given = {text.partition("=")[0] for job in jobs for text in job.overrides}
    read = {k for job in jobs for k, value in settings(job.spec).items() if value is not None}
    with_gamma = [job.spec.loss for job in jobs if "gamma" in job.spec.loss.arguments]
    if all(loss.arguments.get("kernel") in ("cosine", "linear") for loss in with_gamma):
        read.discard("loss.gamma")
    optional = (
        "loss.gamma",
        "loss.weight",
        "loss.coupling",
        "trainer.epochs",
        "trainer.lr",
        "trainer.weight_decay",
    )
    return [key for key in optional if key in given - read]


def _applies(composer: Composer, override: str, cell: list[str]) -> bool:
    key = composer.parse(override).key_or_group
    adds = override.startswith("+") and key.startswith(_OPEN_SECTIONS)
    if composer.is_group(override) or adds:
        return True
    known = _keys(composer, cell)
    parsed = composer.parse(override)
    removes_own = parsed.is_delete() and not key.startswith(_OPEN_SECTIONS)
    if removes_own or (
        key in ("trainer", "model.training") and not isinstance(parsed.value(), dict)
    ):
        raise ConfigError(
            f"'{override}' would take away settings that a run needs. "
            "Set one key, as in trainer.epochs=10."
        )
    # `trainer` mirrors the model's `training`.
    return key in known or key.replace("trainer.", "model.training.", 1) in known


def _keys(composer: Composer, cell: list[str]) -> set[str]:
    flat = flatten(composer.compose(cell, resolve=False).config)
    return {key.rsplit(".", cut)[0] for key in flat for cut in range(key.count(".") + 1)}
