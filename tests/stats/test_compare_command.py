import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simloss.cli.main import main
from simloss.report.ranking import spell_ranking
from simloss.stats.names import higher_is_better
from simloss.stats.pairwise import wilcoxon_holm
from simloss.stats.ranks import rank_methods
from simloss.store.scores import write_scores

CASES = Path(__file__).parent / "cases"
RANKS = {"C4.5": 44 / 14, "C4.5+m": 2.0, "C4.5+cf": 40.5 / 14, "C4.5+m+cf": 27.5 / 14}


@pytest.fixture
def compare(tmp_path, capsys):
    """The JSON for a frame or a text, or the error's message."""

    def compare(scores, *options):
        path = tmp_path / "scores.csv"
        path.write_text(scores if isinstance(scores, str) else scores.to_csv(index=False))
        status = main(["compare", str(path), "--json", *options])
        out, error = capsys.readouterr()
        return error if status else json.loads(out, parse_constant=pytest.fail)

    return compare


@pytest.fixture
def long(demsar):
    return demsar.reset_index().melt("dataset", var_name="method", value_name="score")


def test_a_wide_table(compare, demsar, locations):
    found = compare(demsar.reset_index())
    assert found["ranks"] == pytest.approx(RANKS)
    statistics = [found[name] for name in ("friedman_chi2", "iman_davenport_f", "cd")]
    assert statistics == pytest.approx([9.2786, 3.6863, 1.2536], abs=1e-4)
    assert found["p_value"] < 0.05
    assert len(found["groups"]) == 1
    assert not locations.results.exists()


def test_other_shapes_give_the_same_ranks(compare, demsar, long):
    folds = pd.concat([long.assign(fold=k, score=long.score + k) for k in (0, 1)])
    for scores in (
        long,
        long.set_axis(["Benchmark", "Who", "AUC"], axis=1),
        folds,
        long.assign(method=long.method.mask(long.dataset == "iris", long.method.str.upper())),
        demsar,
        demsar.reset_index(drop=True).to_csv(),
        demsar.reset_index(drop=True).rename_axis("No").to_csv(),
        demsar.to_csv(sep=";", decimal=","),
    ):
        assert compare(scores)["ranks"] == pytest.approx(RANKS)


def test_lower_is_better_on_request_or_for_mse(compare, long):
    errors = long.assign(score=1 - long.score)
    assert compare(errors, "--lower-is-better")["ranks"] == pytest.approx(RANKS)
    assert compare(errors.rename(columns={"score": "MSE"}))["ranks"] == pytest.approx(RANKS)


def test_exports_csv(compare, long, tmp_path):
    fixed = {"run": "1e5", "model": "mlp3", "variant": "", "budget": "full", "origin": "original"}
    runs = long.rename(columns={"method": "loss", "score": "value"}).assign(**fixed, repeat=0)
    scores = pd.concat(
        runs.assign(split=split, metric=metric, protocol=protocol, value=sign * runs.value)
        for split in (0, 1)
        for metric, sign in (("accuracy", 1), ("f1", -1))
        for protocol in ("fair", "psed_paper")
    )
    write_scores(scores, tmp_path / "export.csv")
    text = (tmp_path / "export.csv").read_text()
    assert compare(text, "--where", "protocol=fair")["ranks"] == pytest.approx(RANKS)
    assert "C4.5 psed_paper" in compare(text)["ranks"]
    assert compare(text)["pairs"][0]["outcome"] == "equivalent"  # within accuracy's own margin
    reversed_ranks = compare(text, "--where", "protocol=fair", "--metric", "f1")["ranks"]
    assert reversed_ranks["C4.5+m"] == 3
    assert "Did you mean 'accuracy'" in compare(text, "--metric", "acuracy")


def test_a_gap_is_refused_or_left_out_by_name(compare, long):
    gap = (long.dataset == "iris") & (long.method == "C4.5")
    one_fold_lost = pd.concat(
        [long.assign(fold=0), long.assign(fold=1, score=long.score.mask(gap))]
    )
    for scores in (long[~gap], one_fold_lost):
        assert "C4.5 on iris" in compare(scores)
        found = compare(scores, "--drop-incomplete")
        assert found["datasets"] == 13
        assert "Left out for their gaps: iris." in found["notes"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("dataset,method,score\na,x,1\na,x,2\nb,y,3\n", [], "repeats a, x"),
        ("dataset,x,y\na,1,2\na,3,4\n", [], "repeats a"),
        ("dataset,x\na,1\nb,2\n", [], "at least two"),
        ("dataset,x,y,z\na,1,2,v1\nb,3,4,good\n", [], "'z' holds text"),
        ("dataset,method,f1,auc\na,x,1,2\nb,y,3,4\n", [], "--score-column"),
        ("dataset,x,y\na,1,2\nb,3,4\n", ["--alpha", "5"], "between 0 and 1"),
        ("dataset,x,y\na,1,2\nb,3,4\n", ["--where", "datset=a"], "Did you mean 'dataset'"),
        ("", [], "empty"),
    ],
)
def test_bad_input_names_its_cause(compare, text, options, message):
    assert message in compare(text, *options)


def test_too_few_data_sets_are_no_evidence_of_equality_but_a_margin_can_be(compare):
    text = "dataset,x,y\na,0.701,0.7\nb,0.802,0.8\nc,0.901,0.9\n"
    found = compare(text)
    assert found["iman_davenport_f"] is None
    assert found["pairs"][0]["outcome"] == "inconclusive"
    assert "cannot reject on fewer than 6" in found["notes"][0]
    assert compare(text, "--margin", "0.01")["pairs"][0]["outcome"] == "equivalent"


def test_without_json_it_prints_tables_and_writes_the_diagram(demsar, tmp_path, locations, capsys):
    demsar.to_csv(tmp_path / "trees.csv")
    assert main(["compare", str(tmp_path / "trees.csv")]) == 0
    assert "Nemenyi CD = 1.25" in capsys.readouterr().out
    assert (locations.results / "compare/figures/trees_cd.pdf").read_bytes().startswith(b"%PDF")


def test_a_table_laid_out_as_in_a_paper_gives_the_same_ranks(compare, demsar):
    footed = pd.concat([demsar, pd.DataFrame({"Average": demsar.mean(), "Avg. rank": RANKS}).T])
    for scores in (
        demsar.reset_index().to_csv(),
        footed.to_csv(),
        footed.T.rename_axis("Method").to_csv(),
        demsar.assign(n=range(100, 114), **{"C4.5_std": 0.01}).to_csv(),
        demsar.map(lambda score: f"{score} ± 0.01").to_csv(),
    ):
        found = compare(scores)
        assert (found["ranks"], found["datasets"]) == (pytest.approx(RANKS), 14)
    assert "Average, Avg. rank" in compare(footed.to_csv())["notes"][0]


def test_a_metrics_name_gives_its_direction():
    costs = "RMSE test_error duration TestRMSE valLoss valloss FITTIME sMAPE MSELoss ECE Foo↓"
    assert not [name for name in costs.split() if higher_is_better(name, [])]
    merits = ("neg_log_loss", "AUC", "valAcc", "mAP", "rows per second")
    assert all(higher_is_better(name, []) for name in merits)


def test_methods_named_like_statistics_stay(compare, demsar):
    names = ["Mean", "SD", "CE-SD", "SEM"]
    assert set(compare(demsar.set_axis(names, axis=1).to_csv())["ranks"]) == set(names)


def case(name):
    return (CASES / f"{name}.csv").read_text()


@pytest.mark.parametrize("metric", ["loss_in_accuracy", "error_reduction", "wobble"])
def test_an_unsure_direction_is_asked_for(compare, long, metric):
    either = long.rename(columns={"score": metric})
    assert "--lower-is-better" in compare(either)
    assert compare(either, "--higher-is-better")["ranks"] == pytest.approx(RANKS)


LEVEL = np.linspace(0.6, 0.9, 10).round(3)
ERRORS = pd.DataFrame({"Dataset": [*"abcdefghij"], "Old": 1 - LEVEL, "New": 1.05 - LEVEL}).round(3)


def test_a_metric_or_a_stated_direction_is_obeyed(compare):
    for scores in (
        ERRORS.melt("Dataset", var_name="Method", value_name="Value").assign(Metric="RMSE"),
        ERRORS.to_csv(index=False) + "Note: lower is better\n",
        ERRORS.assign(Measure="Test error"),
        "Test error (lower is better)\n\n" + ERRORS.to_csv(index=False),
    ):
        assert compare(scores)["ranks"] == {"Old": 1, "New": 2}
    assert list(compare(case("fit_time"))["ranks"]) == ["quick", "slow"]


def test_other_talk_of_a_cost_is_refused_until_the_direction_is_given(compare):
    for scores in (
        ERRORS.rename(columns={"Old": "Old (RMSE)", "New": "New (RMSE)"}),
        ERRORS.assign(Dataset=ERRORS.Dataset + " MAE"),
        ERRORS.assign(**{name: ERRORS[name].map("{} ms".format) for name in ("Old", "New")}),
        "A comparison of loss functions\n\n" + ERRORS.to_csv(index=False),
    ):
        assert "--lower-is-better" in compare(scores)
        assert next(iter(compare(scores, "--lower-is-better")["ranks"])).startswith("Old")


@pytest.mark.parametrize("form", ["{:.1f}%", "{:.1f}"])
def test_percentages_beside_shares_are_refused(compare, form):
    scores = ERRORS.assign(Old=[form.format(100 * v) for v in LEVEL], New=LEVEL + 0.05)
    assert "'Old' is on another scale" in compare(scores)


def test_only_shared_folds_are_compared(compare):
    rows = [
        (name, method, fold, score - 0.15 * (fold > 2) - 0.01 * (method == "New"))
        for name, score in zip(ERRORS.Dataset, LEVEL, strict=True)
        for method, count in (("Old", 5), ("New", 3))
        for fold in range(count)
    ]
    scores = pd.DataFrame(rows, columns=["dataset", "method", "fold", "accuracy"])
    assert compare(scores)["ranks"] == {"Old": 1, "New": 2}
    assert "Old on a" in compare(scores.assign(fold=scores.fold + 9 * (scores.method == "New")))


def test_last_rows_of_means_are_no_data_sets(compare):
    text = ERRORS[:5].replace("b", "Mean radius").to_csv(index=False)
    means = "Average (5 datasets),0.75,0.77\nGeometric mean,0.74,0.76\n"
    assert compare(text + means)["datasets"] == 5


def test_only_a_small_se_column_is_a_deviation(compare):
    scores = ERRORS.set_axis(["Dataset", "resnet", "resnet_se"], axis=1).assign(
        vgg=0.2, vgg_se=0.01
    )
    assert set(compare(scores)["ranks"]) == {"resnet", "resnet_se", "vgg"}


def test_p_values_on_small_tables_are_exact(compare):
    assert compare(case("tied_gains"))["pairs"][0]["p_value"] == pytest.approx(0.125)
    assert compare(case("six_to_one"))["p_value"] == pytest.approx(0.125)


def test_scores_as_papers_print_them(compare):
    assert compare(case("as_printed"))["ranks"] == pytest.approx({"first": 4 / 3, "second": 5 / 3})


def test_other_markup_around_scores(compare, demsar):
    latex = [r"$\mathbf{%s}_{\pm 0.1}$", r"\underline{%s}$^\dagger$", r"$%s_{0.1}$ \\"]
    forms = itertools.cycle([*latex, "%s [0.1, 0.9]", "__%s__", "%s (2)†"])
    assert compare(demsar.map(lambda s: next(forms) % s).to_csv())["ranks"] == pytest.approx(RANKS)


def test_a_column_on_another_scale_is_named_and_can_be_dropped(compare, long):
    text = case("describing_column")
    assert "--drop Radius" in compare(text)
    assert "Radius" in compare(text, "--any-scale")["ranks"]
    assert set(compare(text, "--drop", "Radius")["ranks"]) == {"first", "second"}
    assert "Did you mean 'Radius'" in compare(text, "--drop", "Radios")
    assert set(compare(long, "--drop", "C4.5,C4.5+m")["ranks"]) == {"C4.5+cf", "C4.5+m+cf"}


def export(*runs):
    """The CSV of runs given as (dataset, loss, variant, value)."""
    fixed = {"run": "a", "model": "mlp3", "protocol": "fair", "budget": "full", "split": 0}
    frame = pd.DataFrame(runs, columns=["dataset", "loss", "variant", "value"])
    return frame.assign(**fixed, repeat=0, origin="original", metric="accuracy")


@pytest.mark.parametrize("key", ["dataset.path", "dataset.target"])
def test_data_sets_of_one_name_are_neither_merged_nor_paired(compare, key):
    runs = [("t", loss, f"{key}={value}", 0.8) for value in "ab" for loss in ("ce", "own")]
    assert compare(export(*runs))["datasets"] == 2
    assert f"own on t ({key}=a)" in compare(export(runs[0], runs[3]))


def test_one_file_read_in_several_ways_counts_once(compare):
    readings = [f"dataset.drop=[x{k}];dataset.path=t.csv" for k in range(6)]
    runs = [("t", loss, variant, 0.8) for variant in readings for loss in ("ce", "own")]
    assert "this table has 1 and 2" in compare(export(*runs))
    assert compare(export(*runs, ("u", "ce", "", 0.7), ("u", "own", "", 0.6)))["datasets"] == 2


def test_an_exports_names_stand_as_they_are_whatever_its_other_columns(compare):
    losses = {"Focal": 0.9, "focal": 0.8}
    scores = export(*((x, loss, "", losses[loss]) for x in ("a", "total_sales") for loss in losses))
    for found in (
        compare(scores),
        compare(scores.to_csv()),
        compare(scores.drop(columns="origin")),
        compare(scores, "--drop", "origin"),
    ):
        assert (found["ranks"], found["datasets"]) == ({"Focal": 1, "focal": 2}, 2)
    assert "Row" in compare(scores, "--drop", "variant")  # no export now, so a short refusal


def test_a_column_that_is_taken_for_row_numbers_is_named(compare):
    found = compare("old,a,b\n80,81.5,79.5\n70,72.5,71.5\n90,91.5,88.5\n")
    assert list(found["ranks"]) == ["a", "b"] and "'old'" in " ".join(found["notes"])


def test_an_export_does_not_say_the_direction_of_a_users_metric(compare):
    runs = [(name, loss, "", 0.8) for name in "ab" for loss in ("ce", "own")]
    assert "--lower-is-better" in compare(export(*runs).assign(metric="gain"))


def test_exported_losses_are_compared_within_one_condition(compare):
    scores = export(
        *((name, "ce", "", 0.9) for name in "ab"),
        *((name, "own", "", 0.8) for name in "ab"),
        *((name, "ce", "condition=noise40", 0.5) for name in "ab"),
        *((name, "own", "condition=noise40", 0.6) for name in "ab"),
    )
    assert "--where condition=clean" in compare(scores)
    assert list(compare(scores, "--where", "condition=clean")["ranks"]) == ["ce", "own"]
    assert list(compare(scores, "--where", "condition=noise40")["ranks"]) == ["own", "ce"]


def test_a_p_value_too_small_to_compute_is_a_bound_and_never_zero():
    scores = pd.DataFrame(np.array([0, 2]) + np.random.default_rng(0).random((1500, 2)))
    assert "p < 1e-300 over" in spell_ranking(rank_methods(scores))
    assert all(pair.p_value > 0 for pair in wilcoxon_holm(scores))


def test_beyond_the_shuffles_p_is_that_of_chi_squared_or_a_bound():
    scores = pd.DataFrame(np.arange(8) * 0.5 + np.random.default_rng(0).random((40, 8)))
    expected = stats.friedmanchisquare(*scores.to_numpy().T).pvalue
    assert rank_methods(scores).p_value == pytest.approx(expected, rel=1e-6, abs=0)
    assert "p < 1e-04 over 4 data sets" in spell_ranking(rank_methods(scores[:4]))
