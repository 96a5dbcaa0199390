"""A stored run is current, or says that it is not."""

import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from simloss.config.composing import Composer
from simloss.sweep.fingerprint import code_digest, forget, hidden_helpers
from simloss.sweep.planning import Planner


def test_edits_make_runs_stale_until_they_are_undone(project):
    code = project.add_loss("own")
    project.run("loss=ce,own")
    current = project.call("export")
    assert current.err == ""
    edits = [
        (code, "pass", "embeddings = 2 * embeddings", 1),
        (Path("conf/loss/own.yaml"), "\n", "\nweight: 5\n", 1),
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
    pd.read_csv("mine.csv").iloc[1:].to_csv("mine.csv", index=False)
    assert "2 stale runs" in project.call("export").err


@pytest.mark.parametrize(
    "importing",
    [
        "sys.path.insert(0, str(HERE.parent / 'lib'))\nimport far_helper",
        "def f():\n    sys.path.append(str(HERE.parent / 'lib'))\n    import far_helper",
        "import runpy\nrunpy.run_path(str(HERE.parent / 'lib' / 'far_helper.py'))",
    ],
)
def test_a_helper_from_elsewhere_is_found(tmp_path, importing):
    for folder in ("own", "lib"):
        (tmp_path / folder).mkdir()
    start = "import sys, pathlib\nHERE = pathlib.Path(__file__).parent\n"
    (tmp_path / "own" / "near.py").write_text(start + importing)
    (tmp_path / "lib" / "far_helper.py").write_text("SCALE = 1")
    forget()
    (helper,) = hidden_helpers("near.Loss", (str(tmp_path / "own"),))
    before = code_digest(helper)
    Path(helper).write_text("SCALE = 2")
    forget()
    assert Path(helper).name == "far_helper.py" and code_digest(helper) != before


def plan(*arguments):
    return [point.job for point in Planner(Composer()).plan(list(arguments))]


@pytest.mark.slow
def test_editing_such_a_helper_trains_the_run_again(project):
    Path("lib").mkdir()
    start = "import sys\nsys.path.insert(0, 'lib')\nimport far_helper\n"
    code = project.add_loss("own", "embeddings = far_helper.SCALE * embeddings")
    code.write_text(start + code.read_text())
    Path("lib/far_helper.py").write_text("SCALE = 1")
    system_paths = list(sys.path)
    assert project.run("loss=own", "seed=0,1").code == 0  # the second job finds sys.path changed
    sys.path[:] = system_paths  # as for a new command
    del sys.modules["far_helper"], sys.modules[code.stem]
    assert project.call("export").err == ""
    Path("lib/far_helper.py").write_text("SCALE = 100")
    assert "far_helper.py has changed" in project.call("export").err
    before = project.export()["value"]
    assert "1 to train" in project.run("loss=own").err
    assert not project.export()["value"].equals(before)


def test_a_file_is_one_data_set_however_it_is_spelt(project, tmp_path):
    table = ["dataset=table", "dataset.target=kind"]
    Path("link").symlink_to(".")
    spellings = f"mine.csv,./mine.csv,conf/../mine.csv,link/mine.csv,{tmp_path}/mine.csv"
    (job,) = plan(*table, f"dataset.path={spellings}")
    assert job.cell.variant == "dataset.path=mine.csv;dataset.target=kind"


def test_two_files_of_one_name_are_two_data_sets(project, monkeypatch):
    table = ["dataset=table", "dataset.path=mine.csv"]
    first, second = plan(*table, "dataset.target=kind,a")
    pd.read_csv("mine.csv").iloc[1:].to_csv("conf/mine.csv", index=False)
    monkeypatch.chdir("conf")
    (third,) = plan(*table, "dataset.target=kind")
    assert len({first.cell, second.cell, third.cell}) == 3


def test_a_copy_of_a_file_is_pointed_out(project):
    shutil.copy("mine.csv", "copy.csv")
    assert "hold the same data" in project.run("dataset.path=mine.csv,copy.csv", "dry_run=true").err
