import io
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from simloss.cli.main import main
from simloss.config.composing import Composer
from simloss.store.store import Store
from simloss.sweep.planning import Planner

QUICK = ["protocol.splits=2", "trainer.epochs=2", "model.width=8", "summary=false", "device=cpu"]
LOSS = """
import os, pathlib, signal, time
from torch import nn

class Loss(nn.Module):
    def forward(self, embeddings, labels):
        {}
        return embeddings.square().mean()
"""


@pytest.fixture
def project(tmp_path, monkeypatch, make_table, locations, capsys, composer):
    """A user's folder with a table in it, and ways to drive the command line there."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    table = make_table()
    frame = pd.DataFrame(table.inputs, columns=list("abcde"))
    frame.assign(kind=[table.classes[label] * 2 for label in table.targets]).to_csv(
        "mine.csv", index=False
    )
    (tmp_path / "conf" / "loss").mkdir(parents=True)
    table_and_sizes = ["dataset=table", "dataset.path=mine.csv", "dataset.target=kind", *QUICK]
    usual = [*table_and_sizes, "isolation=thread", f"results_dir={locations.results}"]

    def call(*arguments):
        """In this process, which spares starting Python."""
        code = main(list(arguments))
        printed = capsys.readouterr()
        return SimpleNamespace(code=code, out=printed.out, err=printed.err)

    def run(*overrides):
        last = {text.partition("=")[0]: text for text in [*usual, *overrides]}
        with monkeypatch.context() as patch:
            if not any(Path("conf").rglob("*.yaml")) and "hydra" not in str(overrides):
                # Reading the built-in configs again would take longer than the training.
                patch.setattr("simloss.cli.run.Composer", lambda *_: composer)
            return call("run", "--config-dir", "conf", *last.values())

    def add_loss(name, statement="pass"):
        module = f"{name}_{tmp_path.name}"
        (tmp_path / f"{module}.py").write_text(LOSS.format(statement))
        (tmp_path / "conf" / "loss" / f"{name}.yaml").write_text(f"_target_: {module}.Loss\n")
        return tmp_path / f"{module}.py"

    return SimpleNamespace(
        call=call,
        run=run,
        add_loss=add_loss,
        store=Store(locations.results),
        export=lambda *flags: pd.read_csv(io.StringIO(call("export", *flags).out)),
    )


@pytest.fixture
def risky(project, monkeypatch):
    """The command for a data set that does as `dataset.does` says when it loads.

    Its provider passes for an installed library, so no process has to import torch.
    """
    folder = Path("site-packages").absolute()
    folder.mkdir()
    shutil.copy(Path(__file__).with_name("risky_data.py"), folder)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    Path("conf/dataset").mkdir()
    Path("conf/dataset/risky.yaml").write_text(
        "provider: risky_data\ninputs: [table]\ndoes: no_harm"
    )
    return ["run", "-cd", "conf", "dataset=risky", "model=l2r", "budget=smoke", "summary=false"]


@pytest.fixture(scope="session")
def composer():
    return Composer()


@pytest.fixture
def jobs(composer, locations):
    """The jobs of a sweep over built-in options."""

    def plan(*arguments):
        points = Planner(composer).plan([f"results_dir={locations.results}", *arguments])
        return [point.job for point in points if point.job]

    return plan
