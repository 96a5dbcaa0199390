"""Verdicts, marks and figures for a user's own runs."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from simloss.old_report.evidence import Evidence, digest
from simloss.old_report.exhibits import VIEWS
from simloss.old_report.formats import to_csv, to_terminal
from simloss.old_report.grid import fill
from simloss.old_report.summary import summarise
from simloss.old_report.sweeps import own_grids
from simloss.old_report.verdicts import sweep_verdicts


@pytest.fixture
def run(make_run):
    """A run under `fair`; `config` and `data` are merged into its own."""

    def run(*arguments, config=None, data=None, **options):
        made = make_run(*arguments, protocol="fair", **options)
        return replace(made, config=made.config | (config or {}), data=made.data | (data or {}))

    return run


def view(name, runs):
    (grid,) = own_grids(map(digest, runs))
    return list(VIEWS[name](grid, Evidence([])))


def text(name, runs):
    return " ".join(to_terminal(view(name, runs)[0]).split())


def judge(runs):
    return sweep_verdicts(own_grids(map(digest, runs)), "verdicts")


def field(run, means, datasets="abcd", **options):
    return [
        run(name, loss, mean + (mean - means["ce"]) * index / 100, **options)
        for index, name in enumerate(datasets)
        for loss, mean in means.items()
    ]


def test_a_sweep_ends_with_its_verdict(put, locations):
    cells = [put("a", loss, mean, protocol="fair") for loss, mean in (("own", 0.9), ("ce", 0.8))]
    printed = summarise(locations.results, cells, [], experiment=None, unavailable={})
    assert "On a: own is better than CE: accuracy gain +0.1000 [+0.0" in printed
    assert "sweep_fair_full_classification_verdicts.{" in printed


def test_losses_are_judged_within_each_condition_against_ce_and_the_best_rival(run):
    clean = field(run, {"ce": 0.9, "own": 0.8, "rival": 0.7})
    noisy = field(run, {"ce": 0.5, "own": 0.6, "rival": 0.7}, variant="condition=noise40")
    assert [s.split(": ")[:2] for s in judge(clean + noisy).sentences if ": own is" in s] == [
        ["Over data sets, condition clean", "own is worse than CE, its best rival"],
        ["Over data sets, condition noise40", "own is better than CE"],
        ["Over data sets, condition noise40", "own is worse than rival, its best rival"],
    ]
    assert [grid.description.name for grid in own_grids(map(digest, clean + noisy))] == [
        "sweep_fair_full_classification",
        "sweep_fair_full_noise40_classification",
    ]


def test_nothing_is_compared_across_conditions(run, make_run, tables):
    assert judge([run("a", "ce"), run("a", "own", variant="condition.noise=0.3")]) is None
    noisy = digest(make_run("pima", "ce", variant="condition=noise40"))
    assert not any(fill(table, [noisy]).results for table in tables.values())


def test_intervals_are_corrected_for_all_of_a_sweeps_verdicts(run):
    gains = np.array([0.03, -0.01, 0.02, 0.06, 0.0])
    runs = [run(n, *pair) for n in "ab" for pair in (("ce", [0.8] * 5), ("own", 0.8 + gains))]
    found = judge(runs)
    reach = stats.t.ppf(1 - 0.05 / 4, 4) * np.sqrt((1 / 5 + 300 / 500) * gains.var(ddof=1))
    assert found.table.rows[0][4].fields["high"] == pytest.approx(gains.mean() + reach)
    assert found.sentences[0].endswith("More splits would hardly decide it: add data sets.")


def test_an_inconclusive_verdict_says_how_many_more_data_sets_it_needs(run):
    means = {"a": 0.84, "b": 0.79, "c": 0.83}
    runs = [run(n, *pair) for n, mean in means.items() for pair in (("ce", 0.8), ("own", mean))]
    # With a deviation of 0.0265, t x error is 0.0203 for nine data sets and 0.0189 for ten.
    assert judge(runs).sentences[0].endswith("About 7 more data sets would decide it.")


@pytest.mark.parametrize("datasets", ["a", "abcd"])
def test_a_copy_of_ce_is_neither_better_nor_worse(run, datasets):
    values = np.random.default_rng(0).uniform(0.6, 0.9, 10)
    runs = [run(name, loss, values) for name in datasets for loss in ("ce", "copy")]
    (sentence,) = judge(runs).sentences
    assert "copy is equivalent to CE" in sentence


def test_a_copy_of_ce_is_not_called_worse_than_a_rival_that_beats_ce(run):
    found = judge(field(run, {"ce": 0.7, "copy": 0.7, "strong": 0.8, "weak": 0.6}))
    said = [sentence.split(": ")[1] for sentence in found.sentences]
    assert said[:2] == [
        "copy is equivalent to CE",
        "copy is, like the baseline, behind strong, its best rival",
    ]
    assert said[-1] == "weak is worse than strong, its best rival"
    assert [row[6].text for row in found.table.rows[:2]] == found.outcomes[:2]
    assert found.outcomes[:2] == ["equivalent", "behind"]


def test_a_gain_over_ce_with_other_settings_is_not_credited_to_the_loss(run):
    runs = [run("a", "ce"), run("a", "own", 0.9, variant="model.width=512")]
    assert "not the loss's alone: own (model.width=512)." in judge(runs).table.notes[-1]
    runs.append(run("a", "ce", variant="model.width=512"))
    assert "alone" not in " ".join(judge(runs).table.notes)


def test_without_a_standard_loss_there_is_no_verdict(run):
    assert judge([run("a", "one"), run("a", "other")]) is None


def test_tables_ranks_and_verdicts_take_the_metrics_direction(run):
    runs = field(run, {"ce": 0.6, "own": 0.4}, metrics=("nll", "accuracy", "auc"))
    (scores,), (every,) = view("scores", runs), view("metrics", runs)
    assert [entry.bold for entry in scores.rows[0][1:]] == [False, True, True, False]
    assert [entry.text for entry in scores.footer[-1][1:]] == ["2.00", "1.00", "1.00", "2.00"]
    assert [entry.text for entry in every.footer[1][1:]] == ["own", "2.00", "1.00", "2.00"]
    assert "own is better than CE: NLL gain +0.2" in judge(runs).sentences[0]


def test_a_run_without_probabilities_shows_a_gap(run):
    runs = [run("a", "ce", metrics=("nll", "accuracy", "auc")), run("a", "own")]
    assert view("scores", runs)[0].rows[0][2].text == "–"
    assert "Without probabilities: own." in text("metrics", runs)


def test_unequal_numbers_of_candidates_are_flagged(run):
    wide = run("a", "own", config={"grid": {"lr": [0.1, 0.01], "gamma": [1, 2, 3]}})
    assert "favours more: 1 for CE; 6 for own." in text("scores", [run("a", "ce"), wide])
    assert any("Unequal" in note for note in judge([run("a", "ce"), wide]).table.notes)
    assert "Unequal" not in text("scores", [run("a", "ce"), run("a", "own")])


def test_the_baseline_leads_and_the_other_losses_keep_their_order(run):
    (grid,) = own_grids(digest(run("a", loss)) for loss in ("z", "ce", "b"))
    assert [column.loss for column in grid.contenders] == ["ce", "z", "b"]


def test_a_users_label_names_the_column_and_the_verdict(run):
    runs = [run("a", "ce"), run("a", "own", config={"loss": {"label": "Mine (γ)"}})]
    assert "Accuracy Mine (γ) mean" in to_csv(view("scores", runs)[0])
    assert "Mine (γ) is" in judge(runs).sentences[0]


def test_a_row_in_which_every_loss_predicts_the_largest_class_is_marked(run):
    majority = {"majority_accuracy": 0.6, "majority_balanced_accuracy": 0.5}
    idle = majority | {"balanced_accuracy": 0.5}
    runs = [run(*cell, [0.6] * 3, extra=idle) for cell in (("a", "ce"), ("a", "own"), ("b", "ce"))]
    runs.append(run("b", "own", [0.6] * 3, extra=majority))
    assert [row[0].marks for row in view("scores", runs)[0].rows] == ["¶", ""]
    assert "ranks nothing: a." in text("scores", runs)


@pytest.mark.parametrize(
    ("options", "note"),
    [
        ({"splits": 1}, "covers the seeds and not the choice of test rows"),
        ({"config": {"dataset": {"group": "patient"}}}, "are for new groups"),
        ({"config": {"dataset": {"time": "day"}}}, "not a later drift"),
    ],
)
def test_intervals_say_what_they_cover(run, options, note):
    runs = [run("a", loss, **options) for loss in ("ce", "own")]
    assert note in text("gains", runs)
    assert any(note in each for each in judge(runs).table.notes)
    assert note not in text("gains", [run("a", loss) for loss in ("ce", "own")])


def test_a_stale_run_is_marked_with_its_reason_and_still_shown(run):
    grids = own_grids([digest(run("a", "ce")), digest(run("a", "own"), "its loss has changed")])
    (table,) = VIEWS["scores"](grids[0], Evidence([]))
    assert [(entry.text, entry.marks) for entry in table.rows[0][1:3]] == [
        ("0.8000", ""),
        ("0.8000", "!"),
    ]
    for each in (table, sweep_verdicts(grids, "verdicts").table):
        assert "! stale" in each.title
        assert any("its loss has changed" in note for note in each.notes)


def test_files_of_one_name_count_apart_and_copies_of_one_file_count_once(run):
    def files(checksums):
        return [
            run("t", loss, mean, variant=f"dataset.path={n}/t.csv;dataset.target=y", data=data)
            for n, data in enumerate({"checksum": checksum} for checksum in checksums)
            for loss, mean in (("ce", 0.7), ("own", 0.8 + n / 100))
        ]

    assert "over 3 data sets" in judge(files("xyz")).sentences[0]
    assert "t, dataset.path=1/t.csv" in text("scores", files("xyz"))
    assert all("over 10 splits" in sentence for sentence in judge(files("xxx")).sentences)
    assert "Mean over data sets" not in text("gains", files("xxx"))
    assert not view("ranks", files("xxx"))
    assert judge(files("xy")[::3]) is None


def test_the_held_out_score_is_drawn_against_each_searched_setting(run):
    config = {"grid": {"lr": [0.1], "gamma": [5, 0.5, 2], "mode": ["sum", "mean"]}, "metric": "nll"}
    held_out = np.tile([0.6, 0.5, 0.4, np.nan, 0.2, 0.3], (10, 1, 1))
    searched = run(
        "a", "own", metrics=("nll",), config=config, arrays={"held_out_scores": held_out}
    )
    (picture,) = view("search", [searched])
    gamma, mode = picture.draw().axes
    assert [label.get_text() for label in gamma.get_xticklabels()] == ["0.5", "2", "5"]
    assert gamma.lines[0].get_ydata() == pytest.approx([0.4, 0.2, 0.5])
    assert (mode.get_xlabel(), list(mode.lines[0].get_ydata())) == (
        "mode",
        pytest.approx([0.3, 0.2]),
    )


def test_reliability_is_drawn_before_and_after_scaling_for_runs_with_probabilities(run):
    arrays = {
        "probabilities_0": np.tile([0.9, 0.1], (1, 20, 1)),
        "test_targets_0": np.arange(20) % 4 // 3,
        "temperatures_0": np.array([2.0]),
    }
    runs = [run("a", "ce", splits=1, arrays=arrays), run("a", "old", splits=1)]
    points = [picture.draw().axes[0].lines[1:] for picture in view("reliability", runs)]
    assert [line.get_xydata().tolist() for (line,) in points] == [
        [pytest.approx([0.9, 0.75])],
        [pytest.approx([0.75, 0.75])],
    ]
    assert not view("reliability", runs[1:])
