import io
import signal
import subprocess
import sys
from types import SimpleNamespace

import pandas as pd
import pytest

from simloss.cli.main import main
from simloss.store.store import Store

QUICK = ["protocol.splits=2", "trainer.epochs=2", "model.width=8", "summary=false", "device=cpu"]
COMMAND = [sys.executable, "-m", "simloss"]
LOSS = """
import os, pathlib, signal, time
from torch import nn

class Loss(nn.Module):
    def forward(self, embeddings, labels):
        {}
        return embeddings.square().mean()
"""


@pytest.fixture
def project(tmp_path, monkeypatch, make_table, locations, capsys):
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
    started = []

    def command(*overrides):
        last = {text.partition("=")[0]: text for text in [*table_and_sizes, *overrides]}
        return ["run", "--config-dir", "conf", *last.values()]

    def call(*arguments):
        """In this process, which spares starting Python."""
        code = main(list(arguments))
        printed = capsys.readouterr()
        return SimpleNamespace(code=code, out=printed.out, err=printed.err)

    def start(*overrides):
        pipe = subprocess.PIPE
        # A shell's background job ignores Ctrl-C, and its children would inherit that.
        usual = signal.signal(signal.SIGINT, signal.default_int_handler)
        started.append(
            subprocess.Popen([*COMMAND, *command(*overrides)], stdout=pipe, stderr=pipe, text=True)
        )
        signal.signal(signal.SIGINT, usual)
        return started[-1]

    def add_loss(name, statement="pass"):
        module = f"{name}_{tmp_path.name}"
        (tmp_path / f"{module}.py").write_text(LOSS.format(statement))
        (tmp_path / "conf" / "loss" / f"{name}.yaml").write_text(f"_target_: {module}.Loss\n")
        return tmp_path / f"{module}.py"

    yield SimpleNamespace(
        call=call,
        run=lambda *overrides: call(*command("isolation=thread", *overrides)),
        start=start,
        add_loss=add_loss,
        store=Store(locations.results),
        export=lambda *flags: pd.read_csv(io.StringIO(call("export", *flags).out)),
    )
    for process in started:
        process.kill()
        process.communicate()
