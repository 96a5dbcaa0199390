"""One exhibit of selected runs, in the user's style."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from simloss.cli.main import main
from simloss.report.figures import style
from simloss.report.figures.look import Look
from simloss.report.pages import items_of
from simloss.report.sweeps import sweeps_of
from simloss.store.run import Cell
from simloss.store.store import Store
from simloss.sweep import ledger

TABLE = "sweep_fair_full_classification"
DIAGRAM = f"{TABLE}_cd_accuracy"
MEANS = {"ce": 0.7, "mine": 0.8, "other": 0.75}


@pytest.fixture
def report(put, locations):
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
    main(["report", "--only", name])
    before = pd.read_csv(tables / f"{name}.csv", index_col="Data set").loc["Pima Diabetes"]
    main(["report", "--only", name, "--order", "ce_psed", "pima", "--label", "ce_psed=P", "pima=Q"])
    after = pd.read_csv(tables / f"{name}.csv", index_col="Data set")
    assert (after.index[0], after.columns[1]) == ("Q", "Accuracy P mean")
    assert after.loc["Q", "Accuracy P published"] == before["Accuracy CE-PSED published"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_pdf_has_the_width_and_the_font_whatever_else_the_style_says(
    report, tmp_path, capsys, encoding
):
    lines = "font.family: serif\r\nfont.serif: No Such Font\r\nfigure.figsize: 5, 3\r\n"
    lines += "pdf.fonttype: 3\r\nsavefig.bbox: tight\r\ntext.usetex: True\r\n"
    (tmp_path / "venue.mplstyle").write_bytes(lines.encode(encoding))
    width = {"utf-8-sig": ["--width", "3.33"], "utf-16": []}[encoding]
    assert main(["report", "--only", DIAGRAM, "--style", f"{tmp_path}/venue.mplstyle", *width]) == 0
    pdf = (report / f"figures/{DIAGRAM}.pdf").read_bytes()
    points = float(re.search(rb"/MediaBox \[ 0 0 (\S+)", pdf)[1])
    assert points == pytest.approx(72 * (3.33 if width else 5), abs=1e-6)
    assert b"/FontFile2" in pdf and b"STIXGeneral" in pdf and b"/Type3" not in pdf
    notes = capsys.readouterr().err
    assert all(word in notes for word in ("No Such Font", "pdf.fonttype", "usetex", "savefig.bbox"))


def test_the_shipped_leaderboard_needs_no_runs(locations):
    flags = "--only leaderboard_cd_noise40 --width 3.25 --label ce=Baseline"
    assert main(["report", *flags.split()]) == 0
    numbers = pd.read_csv(locations.results / "report/figures/leaderboard_cd_noise40.csv")
    assert "Baseline" in set(numbers["method"])


def test_a_styles_colours_are_used(tmp_path):
    (tmp_path / "s").write_text("axes.prop_cycle: cycler('color', ['red', 'blue'])")
    with Look.read(str(tmp_path / "s"), None).applied():
        assert style.colours({"CE": "ce", "mine": "mine", "other": "other"}) == {
            "CE": "red",
            "mine": "blue",
            "other": "red",
        }


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (f"--only {TABLE}_cd_acuracy", f"Did you mean '{DIAGRAM}'"),
        ("--only psed_table1", "--list names them"),
        ("--width 234", "in inches"),
        ("--width nan", "in inches"),
        ("--style absent.mplstyle", "is no file"),
        ("--style {folder}/bad", "font.sise"),
        ("--digits -1", "from 0 to"),
        ("--order mien", "Did you mean 'mine'"),
        ("--label mine", "NAME=LABEL"),
        ("--label mine=A,ce=B", "a space between"),
        ("--label mine=CE", "would both be 'CE'"),
        ("--metric mse", "no 'mse'"),
        ("--tag ablatoin", "Did you mean 'ablation'"),
        ("--where loss=none", "No run has loss=none"),
        ("--from x --tag ablation", "--from cannot be used with --tag"),
        ("--write-reference x --digits 0", "cannot be used with --digits"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(report, tmp_path, capsys, flags, message):
    (tmp_path / "bad").write_text("font.sise: 8")
    assert main(["report", *flags.format(folder=tmp_path).split()]) == 1
    assert message in capsys.readouterr().err
    assert not report.exists()


@pytest.mark.parametrize("losses", [4, 24])
def test_figures_are_readable_in_a_column(make_run, results_of, losses):
    rng = np.random.default_rng(0)
    names = ["ce", *(f"Confidence penalty {n}" for n in range(losses - 1))]
    arrays = {"curve_held_out": rng.random((2, 1, 5))} if losses < 10 else {}
    results = [
        make_run(f"Data set number {row}", loss, rng.random(2) + n / 9, arrays=arrays)
        for row in range(4)
        for n, loss in enumerate(names)
    ]
    (sweep,) = sweeps_of(results_of(results))
    views = ["ranks", "curves", *(["bars", "intervals", "wins"] if losses < 10 else [])]
    items = items_of(replace(sweep.whole, metrics=["accuracy"]), views)
    assert len(items) == (5 if losses < 10 else 1)
    for picture in items:
        with style.drawn(picture, Look(width=3.25)) as figure:
            texts = [t for t in figure.findobj(Text) if t.get_visible() and t.get_text()]
            assert min(text.get_fontsize() for text in texts) >= 7, picture.name
            drawn = figure.get_tightbbox()
            assert figure.get_figwidth() == 3.25 and figure.get_figheight() <= 9
            assert drawn.x0 >= 0 and drawn.x1 <= 3.25, picture.name
        assert set(picture.numbers()["method"]) >= set(names[1:])
