"""The built-in papers: their numbers in the reference results, and the runs that they ask for."""

import io
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from simloss.cli.main import main
from simloss.papers.loading import load_papers
from simloss.report.build import assemble
from simloss.report.formats import to_csv
from simloss.report.latex import to_latex
from simloss.report.loading import from_store
from simloss.report.paper import assess
from simloss.report.reference import read_reference
from simloss.report.table import Table
from simloss.store.store import Store

# How many numbers each table of commit 60547e1 has, and the sum of their sizes.
RELEASED = {
    "psed_table1": (420, 379.9170936),
    "psed_table1_published": (620, 554.9797513),
    "psed_readings": (288, 18.90941042),
    "audit_mlp3_gains": (200, 212.2661281),
    "gl_svm_fair_gains": (147, 6.501531954),
    "gl_table4": (66, 17432.53566),
    "gl_table14": (40, 224438.2274),
    "psed_bound": (20, 7.009575833e11),
}


@pytest.fixture(scope="module")
def report():
    results = read_reference(Path(__file__).parents[2] / "results" / "reference")
    return assemble(results, load_papers(), is_reference=True)


@pytest.fixture(scope="module")
def tables(report):
    return {item.name: item for item in report.items if isinstance(item, Table)}


@pytest.mark.parametrize("name", RELEASED)
def test_the_released_numbers_are_unchanged(tables, name):
    numbers = pd.read_csv(io.StringIO(to_csv(tables[name]))).select_dtypes("number")
    assert (numbers.count().sum(), numbers.abs().sum().sum()) == pytest.approx(RELEASED[name], 1e-8)


def test_a_reading_is_credited_with_the_matches_that_it_loses_too(report):
    """The paper's solver matches three of Haberman's scores, and no longer that of GL_I."""
    assert any("GL paper" in each and "gains 3 and loses 1" in each for each in report.findings)


def test_a_best_case_verdict_names_the_significant_gain_beside_the_largest(tables):
    standard, generalised = (
        pd.read_csv(io.StringIO(to_csv(tables["gl_table11"]))).iloc[row, 1] for row in (0, 3)
    )
    gain = f"(red) ({1 - generalised / standard:+.1%})"
    assert any(gain in note and "ZINC" in note for note in tables["gl_verdicts"].notes)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_compiles_into_an_article(tables, tmp_path):
    body = "\\clearpage\n".join(map(to_latex, tables.values()))
    start = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{start}\n{body}\\end{{document}}")
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=batchmode", "all.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0
    assert "Float too large" not in (tmp_path / "all.log").read_text("latin-1")


def test_mas_claim_is_judged_as_printed_and_again_after_tuning(make_run, locations):
    """GCE leads by 11 points at the last epoch, and by none once rate and epoch are chosen."""
    store, tuned = (
        Store(locations.results),
        "protocol.search_repeats=1;trainer.lr=[0.003,0.01,0.03,0.1]",
    )
    for protocol, extra, levels in (
        ("ma_paper", "trainer.precision=bfloat16", (0.86, 0.97)),
        ("official", f"{tuned};trainer.weight_decay=0.01", (0.97, 0.97)),
    ):
        for (loss, own), level in zip((("ce", ""), ("gce", "loss.q=0.7;")), levels, strict=True):
            variant = f"condition=noise60;{own}{extra}"
            store.put(
                make_run("mnist", loss, level, model="cnn4", protocol=protocol, variant=variant)
            )
    (paper,) = (each for each in load_papers() if each.key == "ma2020")
    found = assess(paper, from_store(store))
    (judgement,) = found.judgements
    assert (judgement.as_published.outcome, judgement.fair.outcome) == ("holds", "does not hold")
    assert found.tables["mnist"].agreement["status"].value_counts()["reproduced"] == 2


@pytest.mark.mirror
@pytest.mark.slow
def test_the_two_noisy_label_papers_share_their_runs(capsys):
    planned = []
    for paper in ("ma2020", "wang2024"):
        assert main(["reproduce", paper, "--table", "cifar10", "dry_run=true"]) == 0
        planned.append({x for x in capsys.readouterr().out.splitlines() if "would run" in x})
    assert [*map(len, planned), len(planned[0] & planned[1])] == [72, 72, 45]
