"""Tags, and choosing runs by them and by their settings."""

import pytest

from simloss.store.run import Cell
from simloss.store.selection import Selection
from simloss.store.store import Store


def test_tags_and_clauses_select_runs(project):
    project.run("loss=ce,ce_sed", "tag=main")
    project.run("loss=ce", "model.width=4", "tag=[ablation,2026]")
    keys = set(project.export()["run"])
    assert "1 already done" in project.run("loss=ce", "tag=ablation,baseline").err
    assert set(project.export()["run"]) == keys

    def chosen(flags):
        rows = project.export(*flags.split()).drop_duplicates("run")
        return sorted(rows["loss"] + rows["variant"].str.extract(r"width=(\d)")[0])

    assert chosen("--tag main") == ["ce8", "ce_sed8"]
    assert chosen("--tag ablation") == ["ce4", "ce8"]
    assert chosen("--tag 2026,baseline") == ["ce4", "ce8"]
    assert chosen("--tag main --where loss!=ce") == ["ce_sed8"]
    assert chosen("--where loss=ce,gce model.width=4.0") == ["ce4"]
    assert chosen("--where trainer.batch_size=16 --where loss.weight=[0.1,1.0,10.0]") == ["ce_sed8"]
    assert "no runs" in project.call("export", "--where", "condition=few").err
    assert project.call("status", "--tag", "main").out.splitlines()[1].split()[2:4] == ["2", "0"]
    for flags, message in [
        ("--tag mian", "Did you mean 'main'?"),
        ("--where model.widht=4", "Did you mean 'model.width'?"),
        ("--where loss", "Write KEY=VALUE"),
    ]:
        ended = project.call("export", *flags.split())
        assert ended.code == 1 and message in ended.err


def test_a_list_is_one_value_and_an_unknown_default_is_pointed_out(tmp_path, capsys):
    variants = ("loss.weight=[0.1,1.0,10.0]", "loss.weight=1.0", "loss.weight=5.0", "")
    cells = [Cell("yeast", "mlp3", "ce_sed", "fair", "full", variant) for variant in variants]
    for values, wanted in (("[0.1,1,10]", cells[:1]), ("[0.1,1,10],5", cells[:3:2])):
        chosen = Selection(where=(f"loss.weight={values}",)).cells(Store(tmp_path), cells)
        assert chosen == set(wanted)
        assert "loss.weight as null for 1 run," in capsys.readouterr().err


def test_tensorboard_logs_a_run_and_is_no_part_of_its_key(project):
    pytest.importorskip("tensorboard")
    assert project.run("loss=ce", "tensorboard=true").code == 0
    (run,) = project.store.runs()
    (events,) = (project.store.root / "tensorboard" / run.cell.slug).iterdir()
    assert b"held_out_accuracy" in events.read_bytes()
    assert "1 already done" in project.run("loss=ce").err


def test_a_condition_made_of_settings_is_not_clean(tmp_path):
    variants = ("", "condition.noise=0.3", "condition=noise40")
    cells = [Cell("yeast", "mlp3", "ce", "fair", "full", variant) for variant in variants]
    for name, cell in zip(("clean", "custom", "noise40"), cells, strict=True):
        assert Selection(where=(f"condition={name}",)).cells(Store(tmp_path), cells) == {cell}


def test_status_counts_a_tagged_sweeps_missing_data_and_no_other_run_takes_the_tag(project):
    def counts(*flags):
        return project.call("status", *flags).out.splitlines()[1].split()[2:]

    quick = ["trainer.epochs=1", "protocol.splits=2", "loss=ce", "isolation=thread", "workers=1"]
    project.call("run", "dataset=abalone,ozone", "tag=main", "summary=false", *quick)
    assert counts("--tag", "main") == ["1", "0", "0", "0", "1"]
    assert counts("--tag", "main", "--where", "dataset=abalone") == ["1", "0", "0", "0", "0"]
    assert [cell.dataset for cell in project.store.tags()["main"]] == ["abalone"]
