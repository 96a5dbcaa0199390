import errno
import itertools
import re

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock

from simloss.cli.status import STATES
from simloss.config.options import Options
from simloss.store.store import Store


def counts(project):
    line = re.search(r"other runs(.*)", project.call("status").out)[1]
    return {state: int(n) for state, n in zip(STATES, line.split(), strict=True) if int(n)}


def test_a_repeat_trains_only_what_is_missing(project):
    assert "0 already done, 1 to train" in project.run("loss=ce").err
    assert "1 already done, 1 to train" in project.run("-m", "loss=ce,ce_psed").err
    assert "0 already done, 1 to train" in project.run("loss=ce", "force=true").err
    planned = project.run("loss=ce,ce_sed", "dry_run=true").out
    assert re.findall(r"would run: mine mlp3 (\w+)", planned) == ["ce_sed"]
    assert counts(project) == {"done": 2}


def test_order_folder_and_chunks_change_no_key_or_score(project):
    project.run("loss=ce,gl_g", "seed=1", "trainer.batch_size=8")
    project.run(
        "trainer.batch_size=8", "seed=1", "loss=gl_g,ce", "results_dir=other", "memory_mb=0.1"
    )
    pd.testing.assert_frame_equal(project.export(), project.export("--results", "other"))


def test_editing_a_loss_reruns_that_loss_alone(project):
    source = project.add_loss("own")
    project.run("loss=ce,own")
    source.write_text(f'"""A docstring."""\n# and a comment\n{source.read_text()}')
    assert "2 already done" in project.run("loss=ce,own").err
    source.write_text(source.read_text().replace("square()", "abs()"))
    assert counts(project) == {"done": 1, "stale": 1}
    assert re.findall(r"done: mine mlp3 (\w+)", project.run("loss=ce,own").err) == ["own"]
    assert len(list((project.store.root / "superseded").iterdir())) == 1


def test_changed_data_is_trained_again(project):
    project.run()
    pd.read_csv("mine.csv").iloc[1:].to_csv("mine.csv", index=False)
    assert "1 to train" in project.run().err


def test_a_damaged_result_is_named_and_rerun(project):
    project.run()
    before, (path,) = project.export(), (project.store.root / "runs").iterdir()
    damaged = bytearray(path.read_bytes())
    damaged[damaged.find(b"embeddings.npy") + 300] ^= 1
    path.write_bytes(damaged)
    assert path.name in project.call("status").out
    assert path.name in project.call("export").err
    assert "1 to train" in project.run().err
    pd.testing.assert_frame_equal(project.export(), before)


def test_a_full_disk_leaves_only_whole_results(project, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    project.run("loss=ce")
    before = project.export()
    monkeypatch.setattr(np.lib.format, "write_array", full)
    ended = project.run("loss=ce,ce_sed", "force=true")
    assert (ended.code, "No space left" in ended.err) == (1, True)
    assert len(list((project.store.root / "runs").iterdir())) == 1
    pd.testing.assert_frame_equal(project.export(), before)


def test_failures_are_recorded_and_the_others_go_on(project):
    causes = {
        "raise RuntimeError('it broke')": "RuntimeError: it broke",
        "raise MemoryError": "Out of memory",
        "embeddings = embeddings * float('nan')": "Diverged: ",
        "return embeddings": "one number",
        "return embeddings.square().mean().detach()": "gives the embeddings no gradient",
    }
    for number, statement in enumerate(causes):
        project.add_loss(f"bad{number}", statement)
    ended, status = project.run("loss=bad0,bad1,bad2,bad3,bad4,ce"), project.call("status").out
    assert ended.code == 1 and "Traceback" not in ended.err
    assert counts(project) == {"done": 1, "failed": 5}
    for cause in causes.values():
        assert cause in ended.err and cause in status


def test_fail_fast_stops_at_the_first(project):
    project.add_loss("bad", "raise RuntimeError")
    assert project.run("loss=bad,ce", "fail_fast=true").code == 1
    assert counts(project) == {"failed": 1, "missing": 1}


def test_a_loss_edited_during_the_sweep_stores_nothing(project):
    victim = project.add_loss("victim")
    edit = f"p = pathlib.Path(r'{victim}'); p.write_text(p.read_text().replace('square', 'abs'))"
    project.add_loss("editor", edit)
    assert "Edited since the sweep started" in project.run("loss=editor,victim").err
    assert [run.cell.loss for run in project.store.runs()] == ["editor"]


def test_a_loss_with_state_and_noise_is_apart_for_each_member(project):
    statement = (
        "self.last = getattr(self, 'last', 0) / 2 + embeddings.detach().mean(0)\n"
        "        embeddings = embeddings - self.last + embeddings.new_empty(8).normal_()"
    )
    project.add_loss("noisy", statement)
    assert project.run("loss=noisy").code == 0
    project.run("loss=noisy", "results_dir=other", "memory_mb=0.1")
    pd.testing.assert_frame_equal(project.export(), project.export("--results", "other"))


def test_forcing_keeps_a_kept_model_and_a_failed_force_clears(project):
    project.run("loss=gl_g", "keep_model=true")
    project.run("loss=gl_g", "force=true")
    assert project.call("predict", "mine.csv").code == 0
    assert project.run("loss=gl_g", "force=true", "memory_mb=0.001").code == 1
    project.run("loss=gl_g")
    assert counts(project) == {"done": 1}


def test_a_deadline_saves_a_checkpoint_and_a_repeat_gives_the_same_scores(project, monkeypatch):
    sweep = ["loss=ce,ce_psed", "trainer.epochs=6"]
    checks = itertools.count()
    with monkeypatch.context() as patch:
        patch.setattr(Options, "past_deadline", lambda _: next(checks) >= 3)
        ended = project.run(*sweep)
    assert ended.code == 0 and "with 2 runs left" in ended.err
    assert counts(project) == {"missing": 2} and any(project.store.root.glob("checkpoints/*/*"))
    assert "with 2 runs left" in project.run(*sweep, "deadline=2020-01-31T07:30").err
    project.run(*sweep, "deadline=2999-01-31T07:30")
    project.run(*sweep, "results_dir=alone")
    pd.testing.assert_frame_equal(project.export(), project.export("--results", "alone"))


def test_a_cell_that_another_sweep_holds_is_left_to_the_end(project, monkeypatch):
    project.run("loss=ce", "results_dir=alone")
    (theirs,) = Store("alone").runs()
    held = project.store.lock(theirs.cell)
    held.acquire()
    put = Store.put

    def put_and_let_the_other_sweep_finish(store, run):
        put(store, run)
        put(store, theirs)
        held.release()

    monkeypatch.setattr(Store, "put", put_and_let_the_other_sweep_finish)
    ended = project.run("loss=ce,ce_psed")
    assert re.findall(r"done: mine mlp3 (\w+)", ended.err) == ["ce_psed", "ce"]
    assert project.store.get(theirs.cell).seconds == theirs.seconds


def test_status_reads_a_folder_whose_locks_cannot_be_opened(project, monkeypatch):
    def read_only(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    project.run("loss=ce")
    project.store.lock(next(project.store.runs()).cell).acquire()
    monkeypatch.setattr(FileLock, "_acquire", read_only)
    assert counts(project) == {"done": 1}


def test_cpu_seconds_leave_out_waiting(project):
    project.add_loss("naps", "if not os.path.exists('woke'): open('woke', 'w'); time.sleep(0.5)")
    project.run("loss=naps")
    (run,) = project.store.runs()
    assert 0 < run.provenance["cpu_seconds"] < run.seconds - 0.45
    assert (run.provenance["device"], run.provenance["precision"]) == ("cpu", "float32")


def test_a_pre_empted_job_is_no_failure(project):
    project.add_loss("leaving", "raise SystemExit(-1)")  # as submitit's signal handler does
    with pytest.raises(SystemExit):
        project.run("loss=leaving")
    assert counts(project) == {"missing": 1}
