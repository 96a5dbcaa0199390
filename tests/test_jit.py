"""The cache of compiled code, in fresh processes."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

CALLEE = "from simloss.jit import jit\n@jit()\ndef inner():\n    return {}\n"
CALLER = """from callee import inner, jit
@jit()
def outer():
    return inner() + 1
print(outer())
"""


@pytest.fixture
def run(tmp_path):
    """A program whose own folder and home cannot hold a cache, even for root."""
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "__pycache__").touch()
    (tmp_path / "tmp").mkdir()
    nowhere = str(tmp_path / "__pycache__")
    places = {"HOME": nowhere, "XDG_CACHE_HOME": nowhere, "TMPDIR": str(tmp_path / "tmp")}
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | places
    command = [sys.executable, tmp_path / "caller.py"]
    return lambda: subprocess.run(command, env=environment, capture_output=True, text=True)


def test_a_read_only_install_compiles_once_and_again_after_an_edit(run, tmp_path):
    first, second = run(), run()
    assert (first.stdout, first.stderr.count("Compiling")) == ("2\n", 1)
    assert (second.stdout, second.stderr) == ("2\n", "")
    (tmp_path / "callee.py").write_text(CALLEE.format(7))
    assert run().stdout == "8\n"


def test_a_temporary_folder_that_others_can_write_is_refused(run, tmp_path):
    shared = tmp_path / "tmp" / f"simloss-numba-{os.getuid()}"
    shared.mkdir()
    shared.chmod(0o777)
    assert "Set NUMBA_CACHE_DIR" in run().stderr
