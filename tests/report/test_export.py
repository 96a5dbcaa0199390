"""Single items of selected runs, in the user's order and words."""

import re

import pandas as pd
import pytest

from simloss.cli.main import main
from simloss.store.run import Cell
from simloss.store.store import Store
from simloss.sweep import ledger

TABLE = "sweep_fair_full_classification"
DIAGRAM = f"{TABLE}_cd_accuracy"
MEANS = {"ce": 0.7, "mine": 0.8, "other": 0.75}
pytestmark = pytest.mark.usefixtures("undrawn")


@pytest.fixture
def report(put, locations, no_papers):
    """The report's folder, for three losses on three data sets; `ce` and `other` are tagged."""
    cells = [put(d, loss, mean, protocol="fair") for d in "abc" for loss, mean in MEANS.items()]
    Store(locations.results).add_tag("ablation", [cell for cell in cells if cell.loss != "mine"])
    return locations.results / "report"


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_list_writes_nothing_and_only_writes_what_it_names(report, capsys):
    assert main(["report", "--list"]) == 0
    names = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert {TABLE, DIAGRAM, "methods"} <= set(names)
    assert not report.exists()
    assert main(["report", "--only", DIAGRAM]) == 0
    assert files(report) == {f"figures/{DIAGRAM}.{kind}" for kind in ("pdf", "png", "csv")}
    numbers = pd.read_csv(report / f"figures/{DIAGRAM}.csv")
    assert numbers[["method", "average_rank"]].to_numpy().tolist() == [
        ["mine", 1],
        ["other", 2],
        ["CE", 3],
    ]
    assert main(["report", "--only", "*_gains", f"tables/{TABLE}.tex"]) == 0
    assert {name for name in files(report) if name.endswith(".md")} == {
        f"tables/{TABLE}.md",
        f"tables/{TABLE}_gains.md",
    }


def test_a_selection_has_its_own_folder_and_labels(report):
    main(["report", "--only", TABLE])
    whole = (report / f"tables/{TABLE}.tex").read_text()
    main(["report", "--only", TABLE, "--tag", "ablation"])
    main(["report", "--only", TABLE, "--where", "loss!=other", "dataset=a,b"])
    assert (report / f"tables/{TABLE}.tex").read_text() == whole
    tagged = (report / f"sweeps/ablation/tables/{TABLE}.tex").read_text()
    assert "other" in tagged and "mine" not in tagged
    assert f"\\label{{tab:ablation:{TABLE}}}" in tagged
    (chosen,) = report.glob(f"sweeps/loss*/tables/{TABLE}.csv")
    assert pd.read_csv(chosen)["Data set"].tolist() == ["a", "b"]
    assert "other" not in chosen.read_text()


def test_order_labels_metric_and_digits_are_the_users(report):
    flags = "--order other,c mine --label ce=Baseline b=Second --metric f1 --digits 2"
    assert main(["report", "--only", TABLE, f"{TABLE}_verdicts", *flags.split()]) == 0
    text = (report / f"tables/{TABLE}.tex").read_text()
    assert "Data set & other & mine & Baseline \\\\" in text
    assert re.findall(r"^(\w+) & 0\.75\\,", text, re.MULTILINE) == ["c", "a", "Second"]
    assert (text.count("\\caption"), text.count("\\caption{F1: ")) == (1, 1)
    assert (
        "Baseline |  | F1, in points | +10.00 ["
        in (report / f"tables/{TABLE}_verdicts.md").read_text()
    )


def test_without_an_order_it_is_the_sweeps(report, locations):
    cells = [
        Cell(d, "mlp3", loss, "fair", "full") for d in "cab" for loss in ("other", "mine", "ce")
    ]
    ledger.record(locations.results, "sweep", [ledger.Entry(cell, []) for cell in cells])
    main(["report", "--only", TABLE])
    table = pd.read_csv(report / f"tables/{TABLE}.csv", index_col=0)
    assert table.index.tolist() == ["c", "a", "b"]
    assert [name.split()[1] for name in table.columns[:6:2]] == ["CE", "other", "mine"]


def test_a_papers_table_keeps_its_published_numbers_when_rearranged(put, locations):
    for loss in ("ce", "ce_psed"):
        put("pima", loss)
    tables, name = locations.results / "report/tables", "psed_table1_published"
    main(["report", "--only", name, "--order", "ce_psed", "pima", "--label", "ce_psed=P", "pima=Q"])
    after = pd.read_csv(tables / f"{name}.csv", index_col="Data set")
    assert (after.index[0], after.columns[1]) == ("Q", "Accuracy P mean")
    assert after.loc["Q", "Accuracy P published"] == 0.7723  # the paper's


def test_the_shipped_leaderboard_needs_no_runs(locations, no_papers):
    flags = "--only leaderboard_cd_noise40 --width 3.25 --label ce=Baseline"
    assert main(["report", *flags.split()]) == 0
    numbers = pd.read_csv(locations.results / "report/figures/leaderboard_cd_noise40.csv")
    assert "Baseline" in set(numbers["method"])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--only psed_table1", "--list names"),
        ("--width 234", "in inches"),
        ("--style absent.mplstyle", "absent.mplstyle"),
        ("--digits -1", "from 0 to"),
        ("--order mien", "Did you mean 'mine'"),
        ("--label mine", "NAME=LABEL"),
        ("--label mine=A,ce=B", "NAME=LABEL"),
        ("--label mine=CE", "would both be 'CE'"),
        ("--metric mse", "'mse' is no metric"),
        ("--tag ablatoin", "Did you mean 'ablation'"),
        ("--where loss=none", "No run has loss=none"),
        ("--from x --tag ablation", "--from cannot be used with --tag"),
        ("--write-reference x --digits 0", "--write-reference takes only"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(report, capsys, flags, message):
    assert main(["report", *flags.split()]) == 1
    assert message in capsys.readouterr().err
    assert not report.exists()
