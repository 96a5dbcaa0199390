"""The papers' image experiments want a GPU, so this is as near as a test comes to running them."""

import shlex
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from simloss.cli.main import main
from simloss.data.dataset import Dataset, Source
from simloss.protocols.split import Fold, Split
from simloss.training.contract import Resources
from simloss.training.runner import train


@pytest.mark.parametrize(
    ("target", "runs"),
    [("reproduce-gl-images", 5 * 4 + 4 * 4 + 5), ("reproduce-table12", 5 * 2 * 2)],
)
def test_the_make_target_plans_every_cell_at_the_full_budget(target, runs, monkeypatch, capsys):
    monkeypatch.setattr("simloss.sweep.planning.locate", lambda *_: Source("", "classification"))
    recipe = subprocess.check_output(
        ["make", "-ns", target], cwd=Path(__file__).parents[2], text=True
    )
    _, *arguments = shlex.split(recipe.splitlines()[-1])
    assert main([*arguments, "dry_run=true"]) == 0
    planned = [line for line in capsys.readouterr().out.splitlines() if "would run" in line]
    assert len(planned) == runs and all(", full)" in line for line in planned)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("overrides", "rows", "size", "width"),
    [
        # The paper's batch of 64 would take these two a minute or more.
        ("model=vit protocol=psed_paper loss=ce_psed", 2, 224, 768),
        ("model=convnext protocol=psed_paper loss=ce_psed", 2, 224, 768),
        ("model=cnn_masks protocol=gl_paper loss=gl_g loss.gamma_s=0.001", 64, 224, 10),
        ("model=cnn_cifar protocol=gl_paper loss=gl_g loss.gamma_s=0.001", 64, 32, 64),
    ],
)
def test_the_whole_network_takes_a_step_on_whole_images(make_spec, overrides, rows, size, width):
    spec = make_spec(f"{overrides} protocol.repeats=1 trainer.epochs=1")
    spec = replace(spec, trainer=replace(spec.trainer, passes=1))
    assert (spec.model.image_size, spec.trainer.batch_size) == (size, 64)
    images = np.random.default_rng(0).integers(256, size=(rows + 2, 3, size, size), dtype=np.uint8)
    dataset = Dataset(images, np.arange(rows + 2) % 2, "classification", ["a", "b"])
    fitted, test = np.split(np.arange(rows + 2), [rows])
    found = train(spec, dataset, Resources(), [Split(0, fitted, test, (Fold(fitted, test),))])
    assert found.arrays["curve_loss"].item() > 0 and not found.warnings
    assert found.arrays["embeddings"].shape == (2, width)
