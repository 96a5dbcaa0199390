"""Pairing and placing, on made-up scores in the shipped form."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simloss.leaderboard.board import KEY, METRICS, Board, joined, read_board
from simloss.leaderboard.field import FIELD
from simloss.leaderboard.pairing import pair, pairing_notes
from simloss.leaderboard.placing import newcomers, ordinal, placings
from simloss.leaderboard.standings import standings


def made_up():
    """Two conditions on 20 data sets, where a loss's accuracy rises with its place in FIELD."""
    keys = [["noise40", "longtail"], ["pima", *(f"table{n}" for n in range(19))], FIELD]
    runs = pd.MultiIndex.from_product(keys, names=KEY).to_frame(index=False)
    facts = read_board().runs.groupby("loss").first().drop(columns=KEY[:2])
    runs = runs.join(facts, on="loss").assign(checksum="abc", origin="original")
    runs["metric"] = np.where(runs["condition"] == "longtail", "balanced_accuracy", "accuracy")
    scores = runs[KEY].merge(pd.DataFrame({"split": range(10)}), how="cross")
    level = 0.6 + 0.001 * scores["loss"].map(FIELD.index).to_numpy()[:, None]
    scores[METRICS] = np.random.default_rng(0).normal(level, 0.02, (len(scores), len(METRICS)))
    return Board(runs, scores)


SHIPPED = made_up()


def runs_of(loss, query="condition == 'noise40'", name=None, label=None, gain=0.0):
    """A shipped loss's runs, as a user's own under another name."""
    board = SHIPPED.where(SHIPPED.runs.eval(f"loss == '{loss}' and {query}"))
    if name is None:
        return board
    runs = board.runs.assign(label=label or name, loss_settings='{"loss._target_":"mine.Loss"}')
    scores = board.scores.assign(accuracy=board.scores["accuracy"] + gain)
    return Board(runs, scores).renamed("loss", [name] * len(runs))


def place(*boards):
    own = boards[0]
    for board in boards[1:]:
        own = joined(own, board)
    pairing = pair(own, SHIPPED)
    return pairing, placings(pairing, newcomers(pairing))


def test_a_copy_of_ce_is_equivalent_to_it_and_shares_its_place():
    pairing, (placing,) = place(runs_of("ce", "cost > 0"), runs_of("ce", "cost > 0", "copy"))
    against_ce = [line for line in placing.verdicts if " CE:" in line or " CE," in line]
    assert len(against_ce) == len(SHIPPED.conditions)
    assert all("copy is equivalent to CE" in line for line in against_ce)
    assert all(each.places["copy"] == each.places["ce"] for each in standings(pairing.board))
    splits = 200 * len(SHIPPED.conditions)
    assert f"the shipped one in {splits:,} of {splits:,} splits" in pairing_notes(pairing)[0]


def test_a_far_better_loss_comes_first_and_beats_its_best_rival():
    _, (placing,) = place(runs_of("ce"), runs_of("ce", name="mine", gain=0.3))
    assert placing.places[0].startswith("noise40: mine is 1st of 25 by accuracy on 20 data sets")
    assert ["is better than" in line for line in placing.verdicts] == [True, True]
    assert "its best rival" in placing.verdicts[1]


def test_places_follow_average_ranks():
    scores = SHIPPED.scores.query("condition == 'longtail'")
    means = scores.pivot_table(index="dataset", columns="loss", values="balanced_accuracy")
    expected = stats.rankdata(-means.round(9), axis=1).mean(axis=0)
    (standing,) = standings(runs_of_all("longtail"))
    assert standing.ranks(standing.metric)[means.columns].to_numpy() == pytest.approx(expected)
    assert list(standing.places[means.columns]) == list(stats.rankdata(expected.round(9), "min"))


def runs_of_all(condition):
    return SHIPPED.where(SHIPPED.runs["condition"] == condition)


def longer(setup):
    return json.dumps(json.loads(setup) | {"trainer.epochs": 60})


@pytest.mark.parametrize(
    ("column", "change", "reason"),
    [
        ("checksum", str.upper, "the data's checksum differs"),
        ("test_rows", lambda digest: digest[::-1], "the splits differ"),
        ("setup", longer, "have trainer.epochs=60, and the shipped ones trainer.epochs=30"),
        ("data_settings", lambda _: '{"dataset.target":"age"}', "have dataset.target=age"),
    ],
)
def test_a_data_set_that_differs_is_left_out_with_the_reason(column, change, reason):
    rerun = runs_of("ce")
    values = rerun.runs[column]
    changed = values.mask(rerun.runs["dataset"] == "pima", values.map(change))
    rerun = replace(rerun, runs=rerun.runs.assign(**{column: changed}))
    pairing, (placing, apart) = place(rerun, runs_of("gce", name="mine"))
    assert "of 2 by accuracy on pima" in apart.places[0]
    assert list(pairing.lacking_rivals) == [("noise40", "pima")]
    assert reason in pairing_notes(pairing)[1]
    assert "of 25 by accuracy on 19 data sets" in placing.places[0]


def test_a_loss_that_saw_other_data_than_the_rerun_of_ce_is_not_paired():
    mine = runs_of("gce", name="mine")
    pairing, _ = place(runs_of("ce"), replace(mine, runs=mine.runs.assign(checksum="older")))
    assert set(pairing.lacking_rivals.values()) == {"the data's checksum differs"}


@pytest.mark.parametrize(
    ("moved", "shift", "agrees"), [(0.4, 0, True), (0.9, 0, False), (0.4, -0.05, False)]
)
def test_the_rerun_of_ce_tells_rounding_from_other_training(moved, shift, agrees):
    rerun, generator = runs_of("ce"), np.random.default_rng(0)
    noise = generator.normal(shift, 0.03, 200) * (generator.random(200) < moved)
    rerun = replace(rerun, scores=rerun.scores.assign(accuracy=rerun.scores["accuracy"] + noise))
    pairing, (placing,) = place(rerun, runs_of("gce", name="mine"))
    assert f"of {25 if agrees else 2} by accuracy on 20" in placing.places[0]
    assert ("trains differently" in pairing_notes(pairing)[-1]) != agrees


def test_a_loss_with_a_rivals_name_does_not_displace_it():
    pairing, (placing,) = place(runs_of("ce"), runs_of("gce", name="supcon", label="SupCon"))
    assert set(pairing.board.runs["loss"]) == {*FIELD, "supcon (yours)"}
    assert "SupCon (yours) is" in placing.places[0]


def test_more_candidates_than_the_rivals_had_are_flagged():
    mine = runs_of("gce", name="mine")
    _, (placing,) = place(runs_of("ce"), replace(mine, runs=mine.runs.assign(candidates=9)))
    assert (
        "Unequal tuning: the others had 3 candidates, and mine had 9." in placing.ranks_table.notes
    )


def test_newcomers_on_other_data_sets_are_placed_apart():
    few = runs_of("gce", "condition == 'noise40' and dataset == 'pima'", name="few")
    _, (first, second) = place(runs_of("ce"), runs_of("gce", name="all"), few)
    assert "on 20 data sets" in first.places[0]
    assert "of 25 by accuracy on pima" in second.places[0]
    assert "over 10 splits" in second.verdicts[0]


def test_ordinals():
    assert (
        " ".join(map(ordinal, (1, 2, 3, 4, 11, 12, 21, 23)))
        == "1st 2nd 3rd 4th 11th 12th 21st 23rd"
    )


def test_a_condition_without_shipped_scores_is_judged_against_ce_alone():
    own = joined(runs_of("ce"), runs_of("gce", name="mine"))
    pairing, (placing,) = place(own.renamed("condition", ["noise10"] * len(own.runs)))
    assert "of 2 by accuracy on 20 data sets" in placing.places[0]
    assert pairing_notes(pairing)[0].endswith("under noise10: none are shipped for that.")
