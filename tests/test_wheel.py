import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
def test_the_wheel_works_from_an_empty_folder(tmp_path):
    site, work = tmp_path / "site", tmp_path / "work"
    work.mkdir()
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    zipfile.ZipFile(*tmp_path.glob("*.whl")).extractall(site)
    for source, packed in ((ROOT / "src/simloss", "simloss"), (ROOT / "conf", "simloss/conf")):
        files = [f for f in source.rglob("*") if f.is_file() and "__pycache__" not in f.parts]
        assert [f for f in files if not (site / packed / f.relative_to(source)).exists()] == []
    environment = {
        k: v for k, v in os.environ.items() if k not in ("SIMLOSS_RESULTS", "SIMLOSS_DATA")
    }
    # With -S no .pth file leads back to the checkout.
    environment["PYTHONPATH"] = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    sweep = ["run", "dataset=wdbc", "model=l2r", "budget=smoke", "protocol.splits=2"]
    command = [sys.executable, "-S", "-m", "simloss", *sweep]
    ended = subprocess.run(command, cwd=work, env=environment, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert list(work.glob("results/report/tables/*.csv"))
    assert {path.name for path in work.iterdir()} <= {"results", "data"}
