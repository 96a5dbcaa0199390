"""`make` with a Python that cannot serve."""

import subprocess
import sys
from pathlib import Path

import pytest

OLD = f"""#!{sys.executable}
import sys
sys.version_info = (3, 9, 2)
exec(sys.argv[2]) if sys.argv[1] == "-c" else print("Python 3.9.2")
"""
WITHOUT_PIP = """#!/bin/sh
[ "$1" = -c ] || { mkdir -p "$3/bin"; touch "$3/bin/python"; exit 1; }
"""


def install(venv, python):
    command = ["make", "install", f"VENV={venv}", f"PYTHON={python}"]
    ended = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert ended.returncode
    return ended.stderr


def program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(("name", "found"), [("old", "is Python 3.9.2"), ("none", "is missing")])
def test_an_unsupported_python_makes_nothing(tmp_path, name, found):
    program(tmp_path / "old", OLD)
    said = install(tmp_path / "venv", tmp_path / name)
    assert found in said and "PYTHON=" in said and not (tmp_path / "venv").exists()


def test_an_unsupported_environment_is_named(tmp_path):
    program(tmp_path / "venv" / "bin" / "python", OLD)
    assert "Remove it" in install(tmp_path / "venv", sys.executable)


def test_a_half_made_environment_does_not_count(tmp_path):
    install(tmp_path / "venv", program(tmp_path / "python", WITHOUT_PIP))
    assert list((tmp_path / "venv" / "bin").iterdir()) == []
