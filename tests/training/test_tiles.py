"""The compiled stack with either processor's tile, and with every vector's bounds checked."""

import os
import pickle
import subprocess
import sys

import pytest

from simloss.training.contract import Resources
from simloss.training.runner import train

CASES = [
    ("loss=ce_psed model.width=[5,130,17] trainer.batch_size=37", "classification"),
    ("loss=ce_sed model.width=[15,16,3] trainer.batch_size=16", "classification"),
    ("loss=center model.width=[1,33,7] trainer.batch_size=74", "classification"),
    ("loss=focal model.width=[12,4,31] trainer.batch_size=5", "classification"),
    ("loss=mse model.width=[8,9,128] trainer.batch_size=null", "regression"),
]
PROGRAM = """
import pickle, sys
from unittest import mock

import numba, numpy
from llvmlite import binding
from numba.core import cgutils

numba.njit(lambda: 0)  # numba asks for the real features first
with mock.patch.object(binding, "get_host_cpu_features", lambda: {"avx512f": sys.argv[1] == "8"}):
    from simloss.training.stacked import vectors
assert vectors.TILE_ROWS == int(sys.argv[1])
unchecked = vectors._Code.pointer

def pointer(code, matrix, row, column, to=vectors._FLOATS):
    kind = code._kinds[id(matrix)]
    array = code.context.make_array(kind)(code.context, code.builder, matrix)
    last = [row, code.plus(column, getattr(to, "count", 1) - 1)]
    cgutils.get_item_pointer(code.context, code.builder, kind, array, last, boundscheck=True)
    return unchecked(code, matrix, row, column, to)

vectors._Code.pointer = pointer

from simloss.training.contract import Resources
from simloss.training.runner import train

try:
    narrow = numpy.zeros((8, 15), numpy.float32)
    vectors.multiply(narrow, narrow, 1, 1, 1, narrow)
    sys.exit("A vector beyond its row was not noticed.")
except IndexError:
    pass
found = [train(*case, Resources()).scores for case in pickle.load(sys.stdin.buffer)]
pickle.dump(found, sys.stdout.buffer)
"""


@pytest.mark.slow
@pytest.mark.parametrize("rows", ["4", "8"])
def test_a_tile_stays_in_bounds_and_changes_no_bit(make_spec, make_table, tmp_path, rows):
    cases = [
        (make_spec(f"{text} protocol.splits=2 trainer.epochs=2", task), make_table(task=task))
        for text, task in CASES
    ]
    checked = subprocess.run(
        [sys.executable, "-c", PROGRAM, rows],
        input=pickle.dumps(cases),
        env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
    )
    assert checked.returncode == 0, checked.stderr.decode()
    assert pickle.loads(checked.stdout) == [train(*case, Resources()).scores for case in cases]
