"""Settings that exist but that no run reads, such as a weight for `loss=ce`."""

from collections.abc import Iterable
from dataclasses import fields

from simloss.config.settings import settings
from simloss.config.spec import RunSpec, TrainerSpec
from simloss.metrics import metric_of

_OF_NETWORKS = [
    *(f"trainer.{field.name}" for field in fields(TrainerSpec)),
    *("trainer.lr", "trainer.weight_decay", "protocol.repeats", "protocol.epoch"),
    *("protocol.search_repeats", "protocol.test_curve"),
    *("loss.takes", "loss.given", "loss.views", "loss.mixup", "loss.l1"),
]


def without_effect(overrides: Iterable[str], specs: list[RunSpec]) -> list[str]:
    keys = (text.lstrip("+").partition("=")[0] for text in overrides if not text.endswith("=null"))
    unused = {".".join(key.split(".")[:2]) for key in keys}
    for spec in specs:
        unused = unused and unused & _unused(spec)
    return sorted(unused)


def _unused(spec: RunSpec) -> set[str]:
    given, protocol, trainer = settings(spec), spec.protocol, spec.trainer
    takes_images, extracts = spec.model.inputs == "image", bool(spec.dataset.get("extractor"))
    has_parts, on_test = spec.dataset.get("split") is not None, protocol.select_on == "test"
    sgd = trainer is not None and trainer.optimizer == "sgd"
    unused_if = {
        "loss.gamma": "loss.gamma" not in given or given.get("loss.kernel") in ("cosine", "linear"),
        "loss.weight": "loss.weight" not in given,
        "loss.coupling": spec.loss.coupling is None,
        "trainer.betas": sgd,
        "trainer.momentum": not sgd,
        "trainer.nesterov": not sgd,
        "trainer.final_lr_factor": trainer is None or trainer.schedule != "cosine",
        "trainer.weight_decay": "loss.l1" in given,
        "trainer.augment": not takes_images,
        "protocol.scheme": has_parts,
        "protocol.test_fraction": has_parts or protocol.scheme == "official",
        "protocol.search_repeats": len(spec.candidates) == 1,
        "protocol.inner_folds": on_test,
        "protocol.validation_fraction": on_test or protocol.inner_folds,
        "protocol.standardise_targets": "regression" not in metric_of(spec).tasks,
        "dataset.merge_nodes": spec.dataset.get("merge_nodes") and not spec.merged_layers,
        "dataset.extractor": takes_images,
        "dataset.table_size": takes_images or extracts,
        "dataset.components": takes_images or not extracts,
        "dataset.extractor_size": takes_images or not extracts,
    }
    return {key for key, unused in unused_if.items() if unused}.union(
        () if trainer else _OF_NETWORKS
    )
