import os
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

    sweep = ["experiment=psed_table1", "budget=smoke", "dataset=yeast", "loss=ce,ce_psed"]
    assert "Yeast" in simloss("run", *sweep, "workers=1")
    simloss("report")
    pages = (work / "results" / "report").rglob("*.html")
    assert any("Yeast" in page.read_text("utf-8") for page in pages)
    assert {path.name for path in work.iterdir()} <= {"results", "data"}
