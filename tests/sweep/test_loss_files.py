"""What a loss's YAML file makes of a run's candidates."""

from pathlib import Path

import pytest

from simloss.config.composing import Composer
from simloss.errors import ConfigError
from simloss.sweep.planning import Planner

RATES, DECAYS, WEIGHTS = [0.001, 0.003], [0.0, 1e-4, 1e-3], [0.1, 1.0, 10.0]


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("loss").mkdir()

    def job(text, *overrides, code="class Loss: ..."):
        Path("planned.py").write_text(code)
        Path("loss/mine.yaml").write_text(f"_target_: planned.Loss\n{text}")
        composer = Composer(tmp_path)
        return Planner(composer).plan(["dataset=yeast", "loss=mine", *overrides])[0].job

    return job


@pytest.mark.parametrize(
    ("text", "decays", "own"),
    [
        ("", [0.0], {"weight": WEIGHTS}),
        ("kind: logits", DECAYS, {}),
        ("kind: objective", DECAYS, {}),
        ("knob: null", DECAYS, {}),
        ("kind: logits\nsearch: {k: [1, 2], how: [a, b]}", [0.0], {"k": [1, 2], "how": ["a", "b"]}),
        ("kind: logits\nknob: k\nk: [1, 2, 3]", [0.0], {"k": [1, 2, 3]}),
        ("search: {k: [1, 2, 3]}", [0.0], {"k": [1, 2, 3], "weight": [1.0]}),
        ("knob: k\nk: [1, 2]\nweight: 0.5", [0.0], {"k": [1, 2], "weight": [0.5]}),
    ],
)
def test_what_is_searched(plan, text, decays, own):
    assert repr(plan(text).spec.grid) == repr({"lr": RATES, "weight_decay": decays, **own})


def test_the_command_line_sets_a_searched_argument(plan):
    job = plan("kind: logits\nsearch: {k: [1, 2]}", "loss.k=[3,4,5]", "budget=smoke")
    assert (job.spec.grid["k"], job.cell.variant) == ([3, 4, 5], "loss.k=[3,4,5]")


def test_args_reach_the_constructor_and_nested_code_is_in_the_key(plan):
    text, keys = "kind: logits\nargs: {weight: {_target_: weights.make}, label: 3}", set()
    for value in (1, 2):
        Path("weights.py").write_text(f"def make(): return {value}")
        keys.add((job := plan(text)).key)
    assert job.spec.loss.arguments == {"weight": {"_target_": "weights.make"}, "label": 3}
    assert len(keys) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kind: logit", "objective, similarity or logits"),
        ("kind: logits\nweight: [1, 4]", "args: {weight"),
        ("search: [k]", "must name each argument"),
        ("search: {k: []}", "at least one value"),
        ("search: {k: [[1, 2]]}", "loss.k must be a number"),
        ("search: {lr: [1, 2]}", "'lr' twice"),
        ("search: {weight: [1, 2]}", "'weight' twice"),
        ("search: {k: [1, 2]}\nk: 3", "'k' twice"),
        ("knob: k", "give its values"),
    ],
)
def test_a_mistake_is_named(plan, text, message):
    with pytest.raises(ConfigError, match=message):
        plan(text)
