"""LaTeX and the methods paragraph, as they go into an article."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from simloss.old_report import methods
from simloss.old_report.evidence import Evidence, digest
from simloss.old_report.exhibits import exhibit
from simloss.old_report.latex import latex_paragraph, to_latex
from simloss.old_report.sweeps import own_grids
from simloss.old_report.table import Column, Entry, Table

FAIR = {
    "scheme": "holdout", "splits": 10, "test_fraction": 0.3, "validation_fraction": 0.2,
    "inner_folds": 0, "shuffle": True, "select_on": "validation", "select_per": "split",
    "epoch": "best",
}  # fmt: skip
AWKWARD = ["50% of a_b & c^2 ~ {x} #1 $y$ \\input{z}", "[first] *γ* Δ ≥ “it” Demšar 数据"]


@pytest.fixture
def grid(make_run):
    def grid(losses=("ce", "mine"), datasets="abc", protocol=None, config=None, **options):
        results = []
        for dataset in datasets:
            for number, loss in enumerate(losses):
                curves = {"curve_held_out": np.ones((1, 1, 7))}
                run = make_run(
                    dataset, loss, 0.5 + number / 99, protocol="fair", arrays=curves, **options
                )
                searched = {"weight_decay": [0.0, 0.1]} if loss == "ce" else {"gamma": [1, 2]}
                run.config.update(
                    protocol=FAIR | (protocol or {}),
                    grid={"lr": [0.001, 0.003], **searched},
                    trainer={"epochs": 7, "batch_size": 16, "optimizer": "adamw"},
                    **(config or {}),
                )
                run.provenance["packages"] = {"simloss": "9.9", "torch": "2.0.1", "gensim": "1"}
                results.append(digest(run))
        return own_grids(results)[0]

    return grid


def scores(grid):
    return exhibit(grid, Evidence([]), skipped=set(grid.description.views) - {"scores"}).items[0]


def test_each_metric_has_a_table_with_a_label_and_the_protocol(grid):
    table = scores(grid())
    text = to_latex(table)
    assert re.findall(r"\\label\{(.*)\}", text) == [
        f"tab:{table.name}",
        f"tab:{table.name}_balanced_accuracy",
    ]
    first, second = re.findall(r"\\caption\{(.*)\}", text)
    assert first.startswith("Accuracy: ") and second.startswith("Balanced accuracy: ")
    assert (
        r"Protocol fair: 10 stratified random splits (50\% training, 20\% validation, 30\% test); "
        "the best of 4 candidates and the epoch were chosen by validation accuracy in each split."
    ) in first
    assert (text.count("\\begin{tabular}{lrr}"), text.count("Friedman")) == (2, 2)
    assert to_latex(table, together=True).count("\\begin{tabular}{lrrrr}") == 1


def test_the_paragraph_has_the_runs_own_facts(grid):
    text = methods.paragraph(grid(budget="cpu", config={"condition": {"noise": 0.4}}))
    for fact in (
        "CE and mine with mlp3 on 3 data sets (a, b, c)",
        "40% were flipped",
        "7 epochs in batches of 16 with AdamW",
        "lr in {0.001, 0.003}; weight_decay in {0, 0.1} for CE; gamma in {1, 2} for mine",
        "Nadeau and Bengio",
        "Friedman",
        "reduced (budget=cpu)",
        "simloss 9.9 and PyTorch 2.0.1 on Test CPU",
    ):
        assert fact in text


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ({"protocol": {"select_on": "test"}}, "chosen by test accuracy", "validation"),
        ({"protocol": {"scheme": "folds", "shuffle": False}}, "unshuffled 10-fold", "random"),
        ({"config": {"dataset": {"group": "patient"}}}, "group's rows kept together", "(50%"),
        ({"config": {"dataset": {"time": "day"}}}, "10 splits by time", "random"),
        ({"config": {"dataset": {"split": "part"}}}, "the data's own column", "random"),
        ({"datasets": "a"}, "1 data set", "Friedman"),
        ({"losses": ["mine"]}, "We ran mine", "t-test"),
    ],
)
def test_the_paragraph_claims_only_what_was_done(grid, options, said, unsaid):
    text = methods.paragraph(grid(**options))
    assert said in text and unsaid not in text


def test_a_data_set_that_differs_is_named(grid):
    usual, other = grid(), grid(datasets="b", splits=3)
    mixed = replace(usual, results=usual.results | other.results)
    assert "(but on b, 3 stratified random splits" in methods.protocol_sentence(mixed)


def test_a_table_for_a_column_stays_in_it(grid):
    table = scores(grid(["ce", "first", "second", "third"]))
    assert "{table*}" in to_latex(table)
    assert "{table*}" not in to_latex(table, width=3.25)


def test_a_table_too_large_for_a_page_is_continued_and_loses_no_number():
    columns = [Column("Name", left=True), *(Column(f"Method {n}") for n in range(24))]
    rows = [[Entry(f"row{r}"), *(Entry(f"{r}.{n:04}") for n in range(24))] for r in range(60)]
    text = to_latex(Table("t", "T", columns, rows, notes=["Once."]))
    assert sorted(re.findall(r"\d+\.\d{4}", text)) == sorted(e.text for r in rows for e in r[1:])
    labels = re.findall(r"\\label\{(.*)\}", text)
    assert len(set(labels)) == len(labels) > 2
    assert text.count("Once.") == 1


def side_by_side():
    labels = ("Mean F1", "Deviation", "Row sum", "Gamma", "Time")
    groups = [Column(label, group) for group in ("Ours", "Published") for label in labels]
    columns = [Column("Method", left=True), *groups, Column("Gap"), Column("Status", left=True)]
    row = [Entry("L1R"), *[Entry("0.5101"), *[Entry("0.123456789")] * 4] * 2]
    rows = [[*row, Entry("+0.0055"), Entry("reproduced")]]
    return Table("t", "T", columns, rows, side_by_side=True)


def test_ours_stays_beside_the_published_number_in_a_column():
    text = to_latex(side_by_side(), width=3.25)
    assert "{table*}" not in text
    assert r"L1R & 0.5101 & 0.5101 & +0.0055 & reproduced \\" in text
    assert text.count("0.123456789") == 8


def test_rows_that_start_with_a_blank_are_continued_too():
    rows = [[Entry(""), Entry(str(number))] for number in range(90)]
    text = to_latex(Table("t", "T", [Column("Taken", left=True), Column("Score")], rows))
    assert text.count("\\begin{table}") == 3


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="needs pdflatex and pdftotext",
)
@pytest.mark.parametrize("layout", ["onecolumn", "twocolumn"])
def test_it_compiles_into_an_article_and_stays_legible(grid, tmp_path, layout):
    small, large = (
        grid(["ce", *AWKWARD]),
        grid([f"loss {n}" for n in range(12)], map(str, range(30))),
    )
    tables = [to_latex(scores(each), study=study) for study, each in (("a", small), ("b", large))]
    tables += [to_latex(side_by_side(), width=width, study=str(width)) for width in (None, 3.25)]
    body = f"{latex_paragraph(methods.paragraph(small))}\n{''.join(tables)}"
    (tmp_path / "t.tex").write_text(
        f"\\documentclass[{layout}]{{article}}\\usepackage{{booktabs,graphicx}}\n"
        f"\\begin{{document}}\n{body}\\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "t.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert not re.search("Overfull|too large", done.stdout)
    words = subprocess.check_output(["pdftotext", "-bbox", "t.pdf", "-"], cwd=tmp_path, text=True)
    boxes = re.findall(r'xMin="(\S+)" \S+ xMax="(\S+)" \S+>0\.5101<', words)
    points = [(float(right) - float(left)) / 2.85 for left, right in boxes]  # its width in ems
    assert len(points) > 60 and min(points) > 6.5
