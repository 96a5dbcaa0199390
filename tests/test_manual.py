"""The manual's `sh` and `python` blocks and the notebooks, run as a reader would run them."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from simloss.cli.main import main
from simloss.data.dataset import Source
from simloss.sweep import planning

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def present(config, *rest):
    return Source("absent", "classification")


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_work(page, tmp_path, monkeypatch, capsys):
    """In this process and at the smoke budget, since starting torch takes longer than they do.

    A command whose comment says that it wants a GPU or a cluster, or downloads, is only planned.
    """
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for folder in ("pets", "graphs"):
        shutil.copytree(ROOT / "tests" / "released" / "project" / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    for line in "".join(text for kind, text in blocks(page) if kind == "sh").splitlines():
        command, _, saved_as = line.partition(" > ")
        program, *arguments = shlex.split(command, comments=True)
        if program == "make":
            subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, check=True)
            continue
        assert program == "simloss"
        with monkeypatch.context() as patch:
            if re.search("# (wants|downloads)", line):
                patch.setattr(planning, "locate", present)
                arguments.append("dry_run=true")
            elif arguments[0] in ("run", "reproduce"):
                arguments += ["budget=smoke", "isolation=thread"]
            status, printed = main(arguments), capsys.readouterr()
        assert status == 0 and printed.out + printed.err, f"{line}\n{printed.err[-2000:]}"
        if saved_as:
            Path(saved_as).write_text(printed.out, "utf-8")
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
def test_a_notebook_runs(path, tmp_path, monkeypatch, capsys):
    """In this process, and so are the commands that it starts, as for the pages."""

    def run(command, *, check=False, text=False, real=subprocess.run, **options):
        if command[1:3] != ["-m", "simloss"]:
            return real(command, check=check, text=text, **options)
        arguments = [*map(str, command[3:]), *(["isolation=thread"] if "run" in command else [])]
        capsys.readouterr()
        status, (out, err) = main(arguments), capsys.readouterr()
        assert status == 0, err
        return subprocess.CompletedProcess(command, status, out if text else out.encode(), err)

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(subprocess, "run", run)
    cells = json.loads(path.read_text("utf-8"))["cells"]
    names = {"__name__": __name__}
    for source in ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"):
        if file := re.match(r"%%writefile (.+)\n", source):
            Path(file[1]).write_text(source[file.end() :])
        else:
            exec(source, names)
