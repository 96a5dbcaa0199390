"""A paper that a user writes in YAML and CSV alone."""

import csv

import pytest

from simloss.cli.main import main
from simloss.errors import ConfigError
from simloss.papers.loading import load_papers, open_folder
from simloss.report.paper import assess, reproduction
from simloss.report.tables import scores_table

PAPER = """\
title: A new loss
protocol: fair
tables:
  1: {model: mlp3, datasets: [pima, yeast, blood], losses: [ce, mine], metrics: [accuracy]}
claims:
  - {text: The new loss beats CE, table: 1, loss: mine, beats: ce, metric: accuracy}
"""
NUMBERS = "table,dataset,loss,metric,value\n1,pima,ce,accuracy,0.75\n1,pima,mine,accuracy,0.9\n"


@pytest.fixture
def write(tmp_path):
    def write(paper=PAPER, numbers=NUMBERS, name="new"):
        folder = tmp_path / "conf" / "paper" / name
        folder.mkdir(parents=True, exist_ok=True)
        (tmp_path / "conf" / "loss").mkdir(exist_ok=True)
        (tmp_path / "conf" / "loss" / "mine.yaml").write_text("_target_: mine.Mine\nlabel: Mine")
        (folder / "paper.yaml").write_text(paper)
        (folder / "published.csv").write_bytes(
            numbers.encode() if type(numbers) is str else numbers
        )
        return folder

    return write


def test_the_report_includes_its_cells_and_its_verdict(write, put, locations, capsys):
    folder = write()
    for dataset, gain in (("pima", 0.05), ("yeast", 0.04), ("blood", 0.06)):
        put(dataset, "ce", 0.75, protocol="fair")
        put(dataset, "mine", 0.75 + gain, protocol="fair")
    assert main(["report", "--config-dir", str(folder.parents[1])]) == 0
    assert "The new loss beats CE in our runs." in capsys.readouterr().out
    with (locations.results / "report/tables/published_cells.csv").open() as file:
        cells = [(c["method"], c["status"]) for c in csv.DictReader(file) if c["paper"] == "new"]
    assert cells == [("CE", "reproduced"), ("Mine", "differs")]
    assert "new Table 1" in (locations.results / "report/paper_new.html").read_text()
    assert not list((locations.results / "report").glob("sweep*.html"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("datasets:", "dataset:", "Did you mean 'tables.1.datasets'"),
        ("yeast", "yest", "tables.1: 'yest' is no option of `dataset`. Did you mean 'yeast'"),
        ("yeast", "pima", "'Pima Diabetes' stands twice"),
        ("mlp3", "mlp4", "'mlp4' is no"),
        ("[ce, mine]", "[ce, {loss: mine, variant: 3}]", "losses.2.variant must be key=value"),
        ("[accuracy]", "[Accuracy]", "Did you mean 'accuracy'"),
        ("fair", "unfair", "'unfair' is no"),
        ("table: 1", "table: 2", "'2' is no table"),
        ("beats: ce", "beats: mine", "'mine' stands twice"),
        ("beats: ce, ", "", "claims.1 must have"),
        ("metric: accuracy", "metric: f1", "'f1' is no metric"),
        ("claims:", "  1: {}\nclaims:", "'1' stands twice"),
        ("A new loss\n", "A: new loss\n", "line 1"),
        ("claims:", "findings: nowhere.at_all\nclaims:", "cannot load"),
        (PAPER, "- a list", "must be a mapping"),
    ],
)
def test_a_mistake_in_the_yaml_names_its_key(write, old, new, message):
    with pytest.raises(ConfigError) as raised:
        open_folder(write(PAPER.replace(old, new)))
    assert "paper.yaml" in str(raised.value)
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("2,pima,ce,accuracy,0.7", "'2' is no table"),
        ("1,Yeast,ce,accuracy,0.7", "Did you mean 'yeast'"),
        ("1,yeast,ce,f1,0.7", "'f1' is no metric"),
        ("1,yeast,ce,accuracy,n/a", "'n/a' is no number"),
        ("1,yeast,ce,accuracy", "'' is no number"),
        ("1,yeast,ce,accuracy,75.2", "write 75.2%"),
        ("1,pima,ce,accuracy,0.7", "an earlier line has the same cell"),
    ],
)
def test_a_mistake_in_the_csv_names_its_line(write, line, message):
    with pytest.raises(ConfigError) as raised:
        open_folder(write(numbers=f"{NUMBERS}\n{line}\n"))
    assert "published.csv, line 5: " in str(raised.value)
    assert message in str(raised.value)


@pytest.mark.parametrize(
    "saved",
    [
        NUMBERS.encode("utf-8-sig").replace(b"\n", b"\r\n"),
        NUMBERS.replace(",", "\t").encode("utf-16"),
        NUMBERS.replace(",", ";").replace(".", ","),
        NUMBERS.replace(",", ", ").replace("table", "Table") + ",,,,\n\n",
        NUMBERS.replace("0.75", "75 %").replace("0.9", "0.90 ± 0.01"),
    ],
)
def test_the_csv_is_read_as_people_save_it(write, saved):
    table = open_folder(write(numbers=saved)).paper.tables["1"]
    assert table.published["value"].tolist() == [0.75, 0.9]


def test_a_setting_that_is_the_default_still_finds_its_run(write, make_run, results_of):
    rows = "rows: [{variant: model.width=64}, {variant: model.width=8}], model:"
    header = "table,dataset,loss,variant,metric,value\n"
    numbers = header + "1,pima,ce,model.width=64,accuracy,0.8\n1,pima,ce,model.width=8,accuracy,0.8"
    paper = open_folder(write(PAPER.replace("model:", rows), numbers)).paper
    runs = [
        make_run("pima", "ce", mean, protocol="fair", variant=variant, arguments={"width": width})
        for mean, variant, width in ((0.8, "", 64), (0.6, "model.width=8", 8))
    ]
    grid = assess(paper, results_of(runs)).tables["1"]
    assert grid.agreement["status"].tolist() == ["reproduced", "differs"]


@pytest.fixture
def two_depths(make_run, results_of):
    """Mine gains 0.05 at either depth, and the deeper networks lie 0.2 lower."""
    runs = [
        make_run(dataset, loss, level + gain, model=model, protocol="fair")
        for dataset in ("pima", "yeast", "blood")
        for model, level in (("mlp3", 0.75), ("mlp8", 0.55))
        for loss, gain in (("ce", 0), ("mine", 0.05))
    ]
    return results_of(runs)


def test_a_claim_meets_the_rival_of_the_same_model(write, two_depths):
    columns = [f"{{loss: {x}, model: {m}}}" for m in ("mlp3", "mlp8") for x in ("ce", "mine")]
    folder = write(PAPER.replace("ce, mine", ", ".join(columns)), NUMBERS.splitlines()[0])
    (judgement,) = assess(open_folder(folder).paper, two_depths).judgements
    assert judgement.as_published.gain == pytest.approx(0.05)


def test_each_block_has_its_own_baseline_and_ranks(write, two_depths):
    paper = PAPER.replace("model: mlp3", "blocks: {mlp3: shallow, mlp8: deep}")
    grid = assess(open_folder(write(paper, NUMBERS.splitlines()[0])).paper, two_depths).tables["1"]
    assert [grid.gain(c, "accuracy").mean for c in grid.filled if c.baseline] == pytest.approx(
        [0.05] * 6
    )
    (table,) = scores_table(grid)
    assert [entry.text for entry in table.footer[-1][1:]] == ["2.00", "1.00", "4.00", "3.00"]


def test_a_table_without_a_number_counts_its_published_cells(write, two_depths):
    paper = PAPER.replace("  1:", "  main:").replace("table: 1", "table: main")
    found = assess(open_folder(write(paper, NUMBERS.replace("\n1,", "\nmain,"))).paper, two_depths)
    assert "1 of 2 comparable" in reproduction(found)


def test_a_claim_of_its_own_is_python_in_its_folder(write, results_of):
    folder = write(PAPER + "  - {text: It is short, judge: new_claims.is_short}\n")
    source = "from simloss.report.verdicts import Verdict\ndef is_short(tables, results):\n"
    (folder / "new_claims.py").write_text(
        f"{source}    return Verdict('holds', effect=' '.join(tables))"
    )
    _, own = assess(open_folder(folder).paper, results_of([])).judgements
    assert (own.as_published.outcome, own.as_published.effect) == ("holds", "1")


def test_a_paper_may_not_hide_another(write):
    with pytest.raises(ConfigError, match="name of another paper"):
        load_papers([write(name="psed").parents[1]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pesd"], "Did you mean 'psed'"),
        (["psed", "--table", "5"], "'5' is no table of psed"),
        (["gl", "experiment=audit"], "leave experiment= out"),
        (["new", "--config-dir", "nowhere"], "is no folder"),
    ],
)
def test_reproduce_refuses_what_it_cannot_run(arguments, message, capsys):
    assert main(["reproduce", *arguments]) == 1
    assert message in capsys.readouterr().err
