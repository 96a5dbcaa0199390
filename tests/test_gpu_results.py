"""`make gpu-results`, with a mock GPU and the cores doing the work."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
import yaml

from simloss.cli.main import main
from simloss.data.dataset import Source
from simloss.store.store import Store

ROOT = Path(__file__).parents[1]
SCRIPT = runpy.run_path(str(ROOT / "scripts" / "gpu_results.py"))
# One of those that differ only in their data set or condition. Whole experiments have own tests.
SWEEPS = {
    re.sub(r"(dataset|condition)=\S+", "", command): command
    for command in yaml.safe_load(SCRIPT["PLAN"].read_text())["sweeps"]
    if len(command.split()) > 2
}
QUICK = ["isolation=thread", "budget=smoke"]
COUNTING = """-c "open('checked', 'a').write('x')" """


@pytest.fixture
def work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("simloss.sweep.gpus.probe", lambda: [""])

    def call(check, losses, *arguments):
        sweeps = [f"run dataset=abalone loss={loss}" for loss in losses]
        Path("plan.yaml").write_text(yaml.dump({"checks": {"one": check}, "sweeps": sweeps}))
        return SCRIPT["main"]([*QUICK, *arguments], Path("plan.yaml"))

    return call


def stored():
    return [run.cell.loss for run in Store("results").runs()]


def test_it_stops_cleanly_and_goes_on_without_repeating_a_check(work):
    assert work('-c "import time; time.sleep(600)"', ["ce"], "minutes=0.001") == 0
    assert stored() == []
    assert work(COUNTING, ["ce"], "minutes=60") == 0
    assert work(COUNTING, ["ce", "no_such_loss", "ce_psed"]) == 1
    assert stored() == ["ce", "ce_psed"] and Path("checked").read_text() == "x"


def test_nothing_trains_without_a_gpu_or_after_a_failed_check(work, monkeypatch):
    with pytest.raises(SystemExit, match="failed"):
        work('-c "raise SystemExit(1)"', ["ce"])
    with pytest.raises(SystemExit, match="minutes=9"):
        work(COUNTING, ["ce"], "minutes=soon")
    monkeypatch.setattr("simloss.sweep.gpus.probe", list)
    with pytest.raises(SystemExit, match="needs a GPU"):
        work(COUNTING, ["ce"])
    assert stored() == [] and not Path("checked").exists()


@pytest.mark.parametrize("command", SWEEPS.values(), ids=range(len(SWEEPS)))
def test_each_sweep_of_the_list_plans_its_full_budget(command, monkeypatch, capsys):
    monkeypatch.setattr("simloss.sweep.planning.locate", lambda *_: Source("", "classification"))
    monkeypatch.setattr("simloss.sweep.sweep._check_arguments", lambda jobs: None)
    assert main([*shlex.split(command), "summary=false", "dry_run=true"]) == 0
    planned = [line for line in capsys.readouterr().out.splitlines() if "would run" in line]
    assert planned and all(", full)" in line for line in planned)


def test_a_papers_table_stops_cleanly_at_the_deadline(capsys):
    arguments = ["psed", "--table", "1", "dataset=abalone", "deadline=2020-01-31T07:30"]
    assert main(["reproduce", *arguments, "summary=false", "isolation=thread"]) == 0
    assert "Stopped at the deadline" in capsys.readouterr().err
