import shlex
import shutil
import sys
from pathlib import Path

import pytest

from simloss.cli.main import main

HERE = Path(__file__).parent


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """The command line, in a copy of a user's folder."""
    shutil.copytree(HERE / "project", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])

    def call(line):
        code = main(shlex.split(line))
        printed = capsys.readouterr()
        assert code == 0, printed.err
        return printed.out

    return call
