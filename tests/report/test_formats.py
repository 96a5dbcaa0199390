import csv
import io
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from simloss.report.formats import to_csv, to_html, to_markdown, to_terminal
from simloss.report.latex import to_latex
from simloss.report.table import Entry, Table

NAMES = [
    "<script>alert(1)</script>",
    r"50% of a_b & c^2 ~ {x} #1 $y$ \input{z}",
    "[first] *starred* | piped",
    "=SUM(A1:A2)",
    "Demšar γ 数据",
]


@pytest.fixture
def table():
    score = Entry("0.50", "± 0.10", "•≈≠†‡§↑↓", bold=True, fields={"mean": 0.5, "sd": 0.1})
    rows = [{"Name": name, (NAMES[1], NAMES[0]): score} for name in NAMES]
    return Table.of("t", NAMES[1], rows, [{"Name": "Mean"}], notes=NAMES)


def test_html_holds_names_as_text(table):
    tags, texts = set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.handle_data = lambda text: texts.append(text.strip())
    parser.feed(to_html(table))
    assert "script" not in tags
    assert set(NAMES) <= set(texts)


def test_csv_has_numbers_in_their_own_columns_and_no_formula(table):
    header, *rows = csv.reader(io.StringIO(to_csv(table)))
    assert [name.rsplit(" ", 1)[-1] for name in header] == ["Name", "mean", "sd", "marks"]
    assert rows[3][:3] == ["'=SUM(A1:A2)", "0.5", "0.1"]


def test_markdown_escapes_what_would_be_markup(table):
    text = to_markdown(table)
    assert r"| [first] \*starred\* \| piped | **0.50** ± 0.10" in text
    assert "<script>" not in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(table, tmp_path):
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "t.tex").write_text(f"{preamble}\n{to_latex(table)}\\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "t.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_latex_is_plain_ascii_without_a_users_commands(table):
    text = to_latex(table)
    assert text.isascii()
    assert r"\input" not in text
    assert r"Dem\v{s}ar $\gamma$" in text


def test_the_terminal_continues_a_wide_table_below_and_gets_no_control_codes():
    text = to_terminal(Table.of("t", "T", [{"Name": "a\x1b[2Jb", "x": 10**70, "y": 2 * 10**70}]))
    assert text.count("Name") == 2 and str(2 * 10**70) in text
    assert max(map(len, text.splitlines())) <= 120
    assert "\x1b" not in text
