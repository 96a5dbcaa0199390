import csv
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
def test_the_wheel_works_from_an_empty_folder(tmp_path):
    site, work = tmp_path / "site", tmp_path / "work"
    work.mkdir()
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    install = ["install", "--quiet", "--no-deps", "--no-index", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", *install, *tmp_path.glob("*.whl")], check=True)
    assert (site / "simloss" / "py.typed").exists()
    environment = {
        k: v for k, v in os.environ.items() if k not in ("SIMLOSS_RESULTS", "SIMLOSS_DATA")
    }
    # With -S no .pth file leads back to the checkout.
    environment["PYTHONPATH"] = os.pathsep.join([str(site), sysconfig.get_path("purelib")])

    def simloss(*arguments):
        command = [sys.executable, "-S", "-m", "simloss", *arguments]
        ended = subprocess.run(command, cwd=work, env=environment, capture_output=True, text=True)
        assert ended.returncode == 0, ended.stderr
        return ended.stdout

    table = simloss("run", "experiment=psed_table1", "budget=smoke", "dataset=yeast,abalone")
    assert "0.5552" in table  # Yeast's published CE accuracy
    simloss("report")
    assert "Yeast" in (work / "results" / "report" / "index.html").read_text("utf-8")
    assert {path.name for path in work.iterdir()} <= {"results", "data"}

    # A paper of two losses on three data sets, written outside the checkout
    own = shutil.copytree(ROOT / "examples" / "own_loss", tmp_path / "own")
    numbers = own / "paper" / "centre" / "published.csv"
    printed = simloss("reproduce", "centre", "--config-dir", own)
    assert "Cells against the paper: reproduced 3, differs 3." in printed
    verdict = r'"The centre loss beats CE" [a-z ]+ under the paper.s protocol \(accuracy gain'
    assert re.search(verdict, " ".join(printed.split()))
    simloss("report", "--config-dir", own)
    with (work / "results" / "report" / "tables" / "published_cells.csv").open() as file:
        cells = [cell for cell in csv.DictReader(file) if cell["paper"] == "Centre"]
    assert [cell["status"] for cell in cells] == ["reproduced", "differs"] * 3
    assert len(cells) == len(numbers.read_text().splitlines()) - 1
