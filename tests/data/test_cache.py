import hashlib
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from simloss.data.cache import cached, checksums

LARGE = 9 * 2**20


def test_jobs_that_start_together_make_an_entry_once(tmp_path):
    made = []

    def make():
        made.append(1)
        return {"numbers": np.arange(3), "text": "é"}

    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(lambda _: cached(tmp_path, ["a", 1], make), range(4)):
            assert (found["numbers"].tolist(), found["text"]) == ([0, 1, 2], "é")
    assert len(made) == 1
    assert cached(tmp_path, ["a", 2], lambda: {"other": 7})["other"] == 7


@pytest.mark.parametrize(
    ("size", "damage"),
    [(LARGE, "flipped"), (10, "flipped"), (10, "cut"), (10, "unhashed"), (10, "gone")],
)
def test_a_damaged_or_unhashed_entry_is_made_again(tmp_path, size, damage):
    for _ in range(2):
        cached(tmp_path, "a", lambda: {"x": np.zeros(size, np.uint8)})
    (file,) = tmp_path.glob("*/x.npy")
    if damage == "unhashed":
        file.with_name("index.json").unlink()
    elif damage == "gone":
        file.unlink()
    else:
        file.write_bytes(file.read_bytes()[:-1] + (b"\x07" if damage == "flipped" else b""))
    assert cached(tmp_path, "a", lambda: {"x": np.ones(2)})["x"].tolist() == [1, 1]


def test_streamed_rows_are_never_whole_in_memory(tmp_path):
    rows = (np.full((300, 100), number, np.int32).T for number in range(120))
    tracemalloc.start()
    found = cached(tmp_path, "a", lambda: {"rows": rows})["rows"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < found.nbytes / 5
    assert found.shape == (120, 100, 300)
    assert found[:, -1, -1].tolist() == list(range(120))


def test_a_remembered_checksum_follows_the_file(tmp_path, locations):
    for content in (bytes(LARGE), bytes(LARGE) + b"more"):
        (file := tmp_path / "large").write_bytes(content)
        digests = {*checksums([file], locations), *checksums([file], locations)}
        assert digests == {hashlib.sha256(content).hexdigest()}
