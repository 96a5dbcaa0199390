"""The order of jobs, the time that is left, and the time that a run took."""

import heapq
import time
from pathlib import Path

import pytest

from simloss.config.composing import Composer
from simloss.sweep import execution
from simloss.sweep.costs import guessed_seconds, longest_first
from simloss.sweep.planning import Planner
from simloss.sweep.progress import Forecast
from simloss.training.checkpoints import Checkpoints


def plan(*arguments):
    return [point.job for point in Planner(Composer()).plan(list(arguments))]


def test_the_longest_jobs_start_first():
    jobs = longest_first(plan("dataset=wine_quality,abalone", "model.width=16,256"))
    order = [(job.cell.dataset, job.spec.model.arguments["width"]) for job in jobs]
    assert order == [("abalone", 256), ("wine_quality", 256), ("abalone", 16), ("wine_quality", 16)]


def test_the_forecast_learns_the_machines_pace_and_a_slow_loss():
    jobs = longest_first(plan("dataset=wine_quality,yeast,abalone", "loss=ce,ce_psed", "seed=0,1"))
    now, waiting, running, forecasts = 30.0, list(jobs), [], []
    forecast = Forecast(jobs, workers=2, clock=lambda: now)
    assert forecast.seconds_left() is None
    while waiting or running:
        while waiting and len(running) < 2:
            job = waiting.pop(0)
            forecast.advance(job.cell, 0.0)
            takes = guessed_seconds(job) * (3 if job.cell.loss == "ce" else 9)
            heapq.heappush(running, (now + takes, job.cell))
        now, cell = heapq.heappop(running)
        forecast.end(cell, trained=True)
        forecasts.append((now, forecast.seconds_left()))
    for then, left in forecasts[3:-3]:
        assert left == pytest.approx(now - then, rel=0.15)


@pytest.mark.parametrize(("start", "share"), [(0.4, 0.01), (20.0, 0.01), (0.4, 0.5)])
def test_compiling_resuming_and_idle_workers_do_not_mislead_the_forecast(start, share):
    """Each job takes 40 s of steady work."""
    (job, other), now = plan("dataset=yeast", "seed=0,1"), 0.0
    forecast = Forecast([job, other], workers=8, clock=lambda: now)
    for now, done in [(0.0, 0.0), (start, share), (start + 10, share + 0.25)]:  # noqa: B007
        forecast.advance(job.cell, done)
    assert forecast.seconds_left() == pytest.approx(40)
    now = start + 40 * (1 - share)
    forecast.end(job.cell, trained=True)
    assert forecast.seconds_left() == pytest.approx(40, rel=0.02)


def test_cpu_seconds_leave_out_waiting(project):
    project.add_loss("naps", "if not os.path.exists('woke'): open('woke', 'w'); time.sleep(0.5)")
    before = time.process_time()
    project.run("loss=naps")
    (run,) = project.store.runs()
    assert 0 < run.provenance["cpu_seconds"] < min(run.seconds - 0.45, time.process_time() - before)


def test_cpu_seconds_add_up_over_an_interruption(tmp_path):
    Checkpoints(tmp_path, seconds=0, cpu_clock=iter([100, 107]).__next__).offer({})
    assert Checkpoints(tmp_path, cpu_clock=iter([1, 3]).__next__).cpu_seconds == 9


def test_a_worker_parses_a_table_once_for_each_version(project, monkeypatch):
    load, loads = execution.load, []
    monkeypatch.setattr(execution, "load", lambda *given: loads.append(given) or load(*given))
    project.run("seed=0,1")
    table = Path("mine.csv")
    table.write_text("".join(table.read_text().splitlines(keepends=True)[:101]))
    project.run("seed=0,1")
    assert len(loads) == 2 and [run.data["rows"] for run in project.store.runs()] == [100, 100]


def test_a_thread_cannot_be_given_a_time_limit(project):
    assert "needs isolation=process" in project.run("time_limit=5").err


def test_a_cell_that_turns_out_not_to_fit_is_skipped(project, monkeypatch):
    load = execution.load

    def refusing_once(*given):
        monkeypatch.setattr(execution, "load", load)
        raise execution.IncompatibleError("Too few rows for that.")

    for seeds, code in [("seed=0", 1), ("seed=0,1", 0)]:
        monkeypatch.setattr(execution, "load", refusing_once)
        ended = project.run(seeds)
        assert ended.code == code and "Too few rows for that." in ended.err
    assert "Skipped:" in ended.err and not list(project.store.root.glob("failures/*"))
