"""A stored run is current, or says that it is not."""

import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from simloss.config.composing import Composer
from simloss.sweep.planning import Planner


def test_edits_make_runs_stale_until_they_are_undone(project):
    code = project.add_loss("own")
    project.run("loss=ce,own")
    current = project.call("export")
    assert current.err == ""
    edits = [
        (code, "pass", "embeddings = 2 * embeddings", 1),
        (Path("conf/loss/own.yaml"), "\n", "\nweight: 5\n", 1),
        (Path("conf/loss/own.yaml"), "\n", "\nweight: [5\n", 1),
        (Path("mine.csv"), "aa", "bb", 2),
        (Path("mine.csv"), "kind", "sort", 2),
    ]
    for file, old, new, count in edits:
        text = file.read_text()
        file.write_text(text.replace(old, new, 1))
        export = project.call("export")
        assert export.out == current.out and f"{count} stale run" in export.err
        assert project.call("status").out.count("stale: ") == count
        file.write_text(text)
    Path("mine.csv").write_bytes(Path("mine.csv").read_bytes().replace(b"\n", b"\r\n"))
    Path("conf/loss/own.yaml").write_text(Path("conf/loss/own.yaml").read_text() + "label: Mine\n")
    assert project.call("export").err == ""
    assert "1 already done" in project.run("loss=own").err
    assert [run.config["loss"]["label"] for run in project.store.runs()] == ["CE", "Mine"]
    shutil.rmtree(project.store.root / "sweeps")
    code.write_text(code.read_text().replace("square", "abs"))
    assert "1 stale run" in project.call("export").err
    code.unlink()  # as for a run that was copied in
    assert project.call("export").err == ""
    pd.read_csv("mine.csv").iloc[1:].to_csv("mine.csv", index=False)
    assert "2 stale runs" in project.call("export").err


IMPORTS = [
    "from helper import SCALE",
    "def f():\n    import helper",
    "from lib import helper",
    "import sys\nsys.path.insert(0, 'lib')\nimport helper",
    "import runpy\nrunpy.run_path('lib/helper.py')",
    "import helper\nraise RuntimeError('no GPU on the login node')",
]


def test_the_key_covers_what_a_users_module_loads(project):
    names = [f"own{number}" for number in range(len(IMPORTS))]
    for name, importing in zip(names, IMPORTS, strict=True):
        code = project.add_loss(name)
        code.write_text(f"{importing}\n{code.read_text()}")
    project.add_loss("apart")
    Path("lib").mkdir()
    for helper in ("helper.py", "lib/helper.py"):
        Path(helper).write_text("SCALE = 1")
    points = Planner(Composer(Path("conf"))).plan(
        ["dataset=yeast", f"loss=apart,{','.join(names)}"]
    )
    hashed = [[Path(file).name for file in point.job.code].count("helper.py") for point in points]
    assert hashed == [0] + [1] * len(names)


@pytest.mark.parametrize(
    ("text", "message"), [("raise SystemExit", "ends the process"), ("def f(:", "line 1")]
)
def test_a_module_that_cannot_be_imported_is_named(project, text, message):
    project.add_loss("own").write_text(text)
    ended = project.run("loss=own")
    assert ended.code == 1 and message in ended.err


def test_a_file_that_a_setting_names_is_part_of_the_key(project):
    code = project.add_loss("own")
    constructor = "def __init__(self, file): super().__init__()\n    def forward"
    code.write_text(code.read_text().replace("def forward", constructor))
    Path("weights.txt").write_text("1 1 1")
    sweep = ["loss=own", "+loss.file=weights.txt"]
    project.run(*sweep)
    assert "1 already done" in project.run(*sweep).err
    Path("weights.txt").write_text("1 1 9")
    assert "weights.txt has changed" in project.call("export").err
    assert "1 to train" in project.run(*sweep).err


def test_a_file_is_one_data_set_however_it_is_spelt(project, jobs, tmp_path):
    table = ["dataset=table", "dataset.target=kind"]
    Path("link").symlink_to(".")
    spellings = f"mine.csv,./mine.csv,conf/../mine.csv,link/mine.csv,{tmp_path}/mine.csv"
    (job,) = jobs(*table, f"dataset.path={spellings}")
    assert job.cell.variant == "dataset.path=mine.csv;dataset.target=kind"


def test_two_files_of_one_name_are_two_data_sets(project, jobs, monkeypatch):
    table = ["dataset=table", "dataset.path=mine.csv"]
    first, second = jobs(*table, "dataset.target=kind,a")
    pd.read_csv("mine.csv").iloc[1:].to_csv("conf/mine.csv", index=False)
    monkeypatch.chdir("conf")
    (third,) = jobs(*table, "dataset.target=kind")
    assert len({first.cell, second.cell, third.cell}) == 3


def test_a_copied_project_is_checked_against_its_own_files(project, tmp_path_factory):
    code, system_paths = project.add_loss("own"), list(sys.path)
    project.run("loss=ce,own")
    sys.path[:] = system_paths  # as for a new command
    copy = Path(shutil.copytree(".", tmp_path_factory.mktemp("copy"), dirs_exist_ok=True))
    export = ["export", "--results", str(copy / "results")]
    assert project.call(*export).err == ""
    (copy / code.name).write_text(code.read_text().replace("square", "abs"))
    assert "1 stale run" in project.call(*export).err
    pd.read_csv("mine.csv").iloc[1:].to_csv(copy / "mine.csv", index=False)
    assert "2 stale runs" in project.call(*export).err and project.call("export").err == ""


PROVIDER = """
import pathlib
import numpy as np
from simloss.data.dataset import Dataset, Source

def locate(*_):
    return Source(pathlib.Path("edition").read_text(), "classification")

def load(*_):
    return Dataset(np.arange(40.0)[:, None], np.arange(40) % 2, "classification", ["a", "b"])
"""


def test_a_users_provider_is_found_and_its_edits_and_data_are_noticed(project):
    Path("conf/dataset").mkdir()
    Path("conf/dataset/own.yaml").write_text("provider: own_provider\ninputs: [table]\n")
    Path("edition").write_text("1")
    quick = ["budget=smoke", "isolation=thread", "summary=false"]
    command = ["run", "--config-dir", "conf", "dataset=own", *quick]
    code, system_paths = Path("conf/own_provider.py"), list(sys.path)
    assert "No module named 'own_provider'" in project.call(*command).err
    code.write_text("import absent_library")
    assert "No module named 'absent_library'" in project.call(*command).err
    code.write_text(PROVIDER)
    assert project.call(*command).code == 0
    sys.path[:] = system_paths  # as for a new command
    del sys.modules["own_provider"]
    assert project.call("export").err == ""
    Path("edition").write_text("2")
    assert "its data has changed" in project.call("export").err
    code.write_text(PROVIDER.replace("40", "50"))
    assert "own_provider.py has changed" in project.call("export").err


def test_a_cell_that_its_job_skips_is_not_missing(project):
    assert "Skipped" in project.run("loss=ce", "condition.rows=20,1000").err
    lines = project.call("status").out.splitlines()
    assert "other runs 1 0 0 0 0" in [" ".join(line.split()) for line in lines]
    assert lines[-1].startswith("skipped: mine mlp3 ce") and "rows=1000" in lines[-1]


def test_a_sweep_that_fails_fast_does_not_sum_up_stale_runs(project, monkeypatch):
    summed = []
    monkeypatch.setattr(
        "simloss.sweep.summary.summarise", lambda _, cells, *a, **k: summed.extend(cells)
    )
    project.add_loss("broken", "raise ValueError")
    code = project.add_loss("own")
    project.run("loss=own,ce")
    code.write_text(code.read_text().replace("square", "abs"))
    assert project.run("loss=broken,own,ce", "fail_fast=true", "summary=true").code == 1
    assert [cell.loss for cell in summed] == ["ce"]
