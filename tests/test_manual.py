"""The manual's `sh` and `python` blocks and the notebooks, run as a reader would run them."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def run(command, folder):
    ended = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert ended.returncode == 0, f"{command}\n{ended.stderr[-2000:]}"


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_a_pages_commands_work(page, tmp_path, make_table):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    table = make_table()
    patients = pd.DataFrame(table.inputs, columns=list("abcde"))
    patients.to_csv(tmp_path / "new_patients.csv", index=False)
    patients.assign(outcome=table.targets).to_csv(tmp_path / "patients.csv", index=False)
    for line in "".join(text for kind, text in blocks(page) if kind == "sh").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "make":
            run(["make", "--dry-run", *arguments], ROOT)
            continue
        assert program == "simloss", f"{line} cannot be tested: put it in a text block"
        arguments[1:1] = ["budget=smoke"] * (arguments[0] == "run")
        run([sys.executable, "-m", program, *arguments], tmp_path)
    program = "\n".join(text for kind, text in blocks(page) if kind == "python")
    run([sys.executable, "-c", program], tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_and_make_targets_exist(page):
    text, makefile = page.read_text("utf-8"), (ROOT / "Makefile").read_text()
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    targets = re.findall(r"(?:^|`)make ([a-z][a-z0-9-]+)", text, re.M)
    assert [target for target in targets if f"\n{target}:" not in makefile] == []


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs(path, tmp_path):
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert notebook.cells[-1].outputs


def test_the_readme_says_what_the_report_found():
    readme = " ".join((ROOT / "README.md").read_text("utf-8").split())
    reference = ROOT / "results" / "reference"
    assert " ".join((reference / "findings.md").read_text("utf-8").split()) in readme
