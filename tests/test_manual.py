"""The manual's `sh` and `python` blocks and the notebooks, run as a reader would run them."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from simloss.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_a_pages_commands_work(page, tmp_path, monkeypatch, capsys, make_table):
    """In this process and at the smoke budget, since starting torch takes longer than they do."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    table = make_table()
    patients = pd.DataFrame(table.inputs, columns=list("abcde"))
    patients.to_csv("new_patients.csv", index=False)
    patients.assign(outcome=table.targets).to_csv("patients.csv", index=False)
    for line in "".join(text for kind, text in blocks(page) if kind == "sh").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "make":
            subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, check=True)
            continue
        assert program == "simloss", f"{line} cannot be tested: put it in a text block"
        if arguments[0] in ("run", "reproduce"):
            arguments = [word for word in arguments if not word.startswith("budget=")]
            arguments += ["budget=smoke", "isolation=thread"]
        assert main(arguments) == 0, f"{line}\n{capsys.readouterr().err[-2000:]}"
    exec("\n".join(text for kind, text in blocks(page) if kind == "python"), {"__name__": __name__})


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
