import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simloss.config.composing import Composer
from simloss.config.overrides import combinations
from simloss.locations import PAPERS
from simloss.old_report import agreement
from simloss.old_report.evidence import Evidence, digest
from simloss.old_report.exhibits import VIEWS
from simloss.old_report.grid import fill
from simloss.old_report.overview import cells_table
from simloss.papers.loading import load_papers
from simloss.stats.ranks import rank_methods


def grid_of(name, *runs):
    tables = {table.name: table for paper in load_papers() for table in paper.tables.values()}
    return fill(tables[name], [digest(run) for run in runs])


def view(name, grid):
    (table,) = (VIEWS | load_papers()[1].views)[name](grid, Evidence([]))
    return table


def lines(table):
    headings = [f"{column.group} {column.label}".strip() for column in table.columns]
    return [dict(zip(headings, row, strict=True)) for row in [*table.rows, *table.footer]]


def test_a_papers_experiments_run_every_cell_of_their_tables(tables):
    composer, asked = Composer(), {}
    for table in tables.values():
        for name in table.experiments[:-1]:  # the last is `simloss reproduce`'s own
            if name not in asked:
                cells = combinations(composer, [f"experiment={name}"])
                asked[name] = {tuple(sorted(cell[1:4])) for cell in cells}
            for cell in (table.cell(row, column) for row in table.rows for column in table.columns):
                losses = [cell.loss, *["standard"] * (cell.loss in ("ce", "mse"))]
                wanted = {
                    (f"dataset={cell.dataset}", f"loss={x}", f"model={cell.model}") for x in losses
                }
                assert wanted & asked[name], (table.name, cell)


def test_every_published_number_is_counted_once(tables):
    counted = cells_table(fill(table, []) for table in tables.values()).rows
    assert len(counted) == sum(len(pd.read_csv(file)) for file in PAPERS.glob("*/published.csv"))


def test_the_published_table_1_gives_the_papers_ranks(tables):
    printed = tables["psed_table1"].published.items()
    numbers = pd.Series(
        {
            (r.dataset, c.loss): n.value
            for (r, c, m), n in printed
            if m == "accuracy" and not c.control
        }
    )
    ranking = rank_methods(numbers.unstack())
    assert ranking.ranks == {"ce": 2.7, "ce_sed": 2.65, "ce_inform": 3.4, "ce_psed": 1.25}
    assert ranking.cd == pytest.approx(1.0488, abs=1e-4)
    assert ranking.groups == [["ce_psed"], ["ce_sed", "ce", "ce_inform"]]


def test_a_dot_is_a_paired_test_and_the_spread_a_standard_deviation(make_run):
    ce = np.linspace(0.6, 0.8, 10)
    psed = ce + 0.005 + np.tile([0.001, -0.001], 5)
    assert stats.ttest_ind(psed, ce, alternative="greater").pvalue > 0.05
    runs = [make_run("pima", *each) for each in (("ce", ce), ("ce_psed", psed), ("ce_sed", psed))]
    pima = lines(view("scores", grid_of("psed_table1", *runs)))[2]
    assert pima["Accuracy CE"].marks == "•"
    assert pima["Accuracy CE"].detail == f"± {stats.tstd(ce):.4f}"
    assert pima["Accuracy CE-SED"].marks == ""
    assert [pima[f"Accuracy {n}"].bold for n in ("CE", "CE-SED", "CE-PSED")] == [False, True, True]


@pytest.mark.parametrize(
    ("offset", "spread", "options", "status"),
    [
        (0.009, 0, {}, "reproduced"),
        (0.011, 0, {}, "differs"),
        # Two corrected standard errors: 2 x 0.03 x sqrt(10/9) x sqrt(1/10 + 300/500) = 0.0529
        (0.052, 0.03, {}, "reproduced"),
        (0.054, 0.03, {}, "differs"),
        (0, 0, {"budget": "cpu"}, "not comparable"),
        (0, 0, {"origin": "stand-in"}, "not comparable"),
        (0, 0, {"variant": "model.width=8"}, "not comparable"),
    ],
)
def test_a_cells_status(make_run, offset, spread, options, status):
    values = 0.7558 + offset + np.tile([spread, -spread], 5)
    grid = grid_of("psed_table1", make_run("pima", "ce", values, **options))
    pima, ce = grid.rows[2], grid.columns[0]
    assert agreement.agreement(grid, pima, ce, "accuracy").status == status
    assert agreement.agreement(grid, grid.rows[0], ce, "accuracy").status == "not run"


def test_the_margin_for_mse_is_relative(make_run):
    options = {"model": "mlp_shallow", "protocol": "gl_paper", "metrics": ("mse",), "noise": 0}
    runs = [make_run("parkinsons", *each, **options) for each in (("mse", 82.3), ("gl_g", 79.6))]
    nn, _, nn_g, *_ = lines(view("listing", grid_of("gl_table13", *runs)))
    assert (nn["Status"].text, nn_g["Status"].text) == ("reproduced", "differs")
    assert (nn_g["Method"].text, nn_g["Ours Mean MSE"].bold) == ("NN_G", True)


def test_the_gl_form_has_the_population_sigma_and_the_published_line(make_run):
    run = make_run(
        "sonar", "gl_g", [0.8, 1.0], model="svc", protocol="gl_paper", settings={"gamma_s": 10.0}
    )
    line = lines(view("listing", grid_of("gl_table3", run)))[5]
    assert (line["Ours σ"].text, line["Ours γ_S"].text) == ("0.100000", "10")
    assert (line["Published Mean F1"].text, line["Published f(S)"].text) == ("0.902096", "38.17")


def test_a_full_budget_wins_and_two_rival_variants_leave_the_cell_empty(make_run):
    budgets = [make_run("pima", "ce", budget=budget) for budget in ("smoke", "full", "cpu")]
    rivals = [make_run("yeast", "ce", variant=f"model.width={width}") for width in (8, 16)]
    (result,) = grid_of("psed_table1", *budgets, *rivals).results.values()
    assert (result.cell.dataset, result.cell.budget) == ("pima", "full")


def test_masks_runs_go_to_the_table_and_row_of_their_variant(make_run):
    variant = "loss.by_class=true;trainer.batch_size=32"
    run = make_run("masks", "gl_m", model="cnn_masks", protocol="gl_paper", variant=variant)
    assert grid_of("gl_table19", run).filled_rows[0].label == "batch 32"
    assert not grid_of("gl_table18", run).results


def test_controls_are_shown_but_neither_best_nor_ranked(make_run):
    runs = [
        make_run(name, loss, mean, protocol=protocol, extra={"majority_accuracy": 0.95})
        for name in ("pima", "yeast")
        for loss, mean, protocol in [
            ("ce", 0.7, "fair"),
            ("ce_psed", 0.8, "fair"),
            ("ce_frozen", 0.9, "psed_paper"),
        ]
    ]
    table = lines(view("scores", grid_of("audit_mlp3", *runs)))
    labels = [f"Accuracy {n}" for n in ("CE", "CE-PSED", "Frozen encoder", "Majority class")]
    assert [table[2][label].text for label in labels] == ["0.7000", "0.8000", "0.9000", "0.9500"]
    assert [table[2][label].bold for label in labels] == [False, True, False, False]
    assert [table[-1][label].text for label in labels] == ["2.00", "1.00", "", ""]


def test_a_row_with_a_gap_is_named_when_it_is_left_out_of_the_ranks(make_run):
    runs = [make_run(name, loss) for name in ("pima", "blood") for loss in ("ce", "ce_psed")]
    table = view("scores", grid_of("psed_table1", *runs, make_run("yeast", "ce")))
    assert "Left out of the means and ranks for their gaps: Yeast." in table.notes


@pytest.mark.parametrize(("device", "seconds"), [("cpu", 12), ("cuda", 30)])
def test_a_runs_time_leaves_out_its_wait_for_a_core(make_run, device, seconds):
    run = make_run("pima", "ce", seconds=30)
    run.provenance.update(device=device, cpu_seconds=12)
    assert digest(run).facts.seconds == seconds


def test_a_stacks_time_is_shared_among_its_networks(make_run):
    grid = grid_of("psed_table13", make_run("pima", "ce", seconds=30, splits=10))
    assert lines(view("published", grid))[2]["Seconds for one network CE"].text == "3.00"
