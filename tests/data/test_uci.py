import json

import pytest

from simloss.data.dataset import View, load, locate
from simloss.errors import ConfigError, DataUnavailableError

ROWS = [
    f"{n},{n * n / 4},{n % 3},{'low' if n % 4 else 'high'}{'.' * (n > 9)},{n % 5}"
    for n in range(20)
]
TABLE = "\n".join(["id,size,zone,income,score", *ROWS]).encode()


@pytest.fixture
def offer(web, built_in):
    def config(*, description=None, table=(TABLE,), score="Other", **changes):
        columns = [("id", "ID", "Integer"), ("size", "Feature", "Continuous")]
        columns += [("zone", "Feature", "Categorical"), ("income", "Target", "Binary")]
        columns += [("score", score, "Continuous")]
        about = {
            "name": "Toy",
            "additional_info": None,
            "intro_paper": None,
            "data_url": web.offer("/7/data.csv", *table),
            "variables": [dict(zip(["name", "role", "type"], c, strict=True)) for c in columns],
        }
        reply = description or json.dumps({"status": 200, "data": about | changes}).encode()
        address = web.offer("/api?id=7", reply).removesuffix("?id=7")
        return built_in("uci", id=7, files={"api": address})

    return config


def test_a_data_set_is_read_by_its_description_and_cached(offer, web, online, locations):
    config = offer()
    source = locate(config, View(), online)
    requests = len(web.gets)
    dataset = load(config, View(), online)
    assert dataset.inputs[:3].tolist() == [[0, 1, 0, 0], [0.25, 0, 1, 0], [1, 0, 0, 1]]
    assert dataset.targets.tolist() == [n % 4 == 0 for n in range(20)]
    assert len(web.gets) == requests
    assert locate(config, View(), locations) == source


def test_several_targets_need_a_choice_and_the_others_are_left_out(offer, online):
    config = offer(score="Target")
    with pytest.raises(ConfigError, match=r"dataset\.target to one of: income, score"):
        locate(config, View(), online)
    dataset = load(config | {"target": "Score"}, View(), online)
    assert (dataset.task, dataset.inputs.shape) == ("regression", (20, 4))


@pytest.mark.parametrize(
    "server",
    [
        {"description": b'{"status": 404, "message": "no"}'},
        {"description": 502},
        {"data_url": None},
        {"table": (502,)},
    ],
)
def test_a_failure_is_not_cached(offer, online, server):
    with pytest.raises(DataUnavailableError):
        locate(offer(**server), View(), online)
    assert locate(offer(), View(), online).task == "classification"


def test_offline_and_a_bad_id_open_no_connection(offer, web, locations, online):
    with pytest.raises(DataUnavailableError, match="SIMLOSS_OFFLINE"):
        locate(offer(), View(), locations)
    with pytest.raises(ConfigError, match=r"dataset\.id must be"):
        locate(offer() | {"id": "iris"}, View(), online)
    assert web.gets == []
