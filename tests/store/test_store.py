import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import log_loss

import simloss
from simloss.config.spec import spec_from_dict
from simloss.errors import SimlossError
from simloss.store.run import DamagedRunError, read_run
from simloss.store.scores import read_scores, scores_frame, write_scores
from simloss.store.store import Store

SAMPLE = Path(__file__).with_name("format_1.npz")  # written by the first release; never rewrite it


def test_format_1_opens_whole():
    run = read_run(SAMPLE)
    assert (run.cell.dataset, run.cell.loss, len(run.choices)) == ("toy", "ce_psed", 2)
    with np.load(SAMPLE, allow_pickle=False) as plain:
        assert run.scores == json.loads(plain["run.json"])["scores"]
        assert set(run.arrays) == set(plain) - {"run.json"}
    assert list(simloss.load_model(SAMPLE).predict(np.array([[-2.0, 0], [2, 0]]))) == [
        "left",
        "right",
    ]


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    with zipfile.ZipFile(tmp_path / "run.npz", "w") as archive:
        archive.writestr("run.json", json.dumps({"format_version": 99}))
    with pytest.raises(SimlossError, match="Upgrade simloss"):
        read_run(tmp_path / "run.npz")


@pytest.mark.parametrize("share", [0, 0.5, 0.99])
def test_a_cut_off_file_is_damaged(tmp_path, share):
    whole = SAMPLE.read_bytes()
    (tmp_path / "run.npz").write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(DamagedRunError, match=r"run\.npz is damaged"):
        read_run(tmp_path / "run.npz")


@pytest.mark.parametrize("name", ["=1+1", "../../up", "NA", 'a,"b"\nc', "'@x", "-3"])
def test_a_users_name_stays_text(tmp_path, name):
    run = read_run(SAMPLE)
    store = Store(tmp_path / "results")
    store.put(replace(run, cell=replace(run.cell, dataset=name)))
    text = io.StringIO()
    write_scores(scores_frame(store.runs()), text)
    assert ",=" not in text.getvalue()
    assert set(read_scores(io.StringIO(text.getvalue()))["dataset"]) == {name}


def test_a_format_1_run_with_a_condition_a_search_and_probabilities_opens():
    run = read_run(Path(__file__).with_name("format_1_probabilities.npz"))
    spec = spec_from_dict(run.config)
    assert (spec.condition.noise, spec.loss.search, spec.loss.label) == (0.2, ["gamma"], "Focal")
    assert run.choices[0]["settings"] in spec.candidates
    (stored,) = (score["value"] for score in run.scores if score["metric"] == "nll")
    expected = log_loss(run.arrays["test_targets_0"], run.arrays["probabilities_0"][0])
    assert stored == pytest.approx(expected, rel=1e-5)
