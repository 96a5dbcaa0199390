import hashlib

import pytest
import yaml

from simloss.cli import data
from simloss.cli.main import main
from simloss.locations import CONF


def states(printed):
    return dict(line.split()[:2] for line in printed.splitlines() if not line.startswith(" "))


def test_list_covers_every_data_set(capsys):
    assert main(["data", "list"]) == 0
    listed = states(capsys.readouterr().out)
    assert set(listed) == {file.stem for file in (CONF / "dataset").glob("*.yaml")}
    wanted = {"yeast": "original", "ringnorm": "stand-in", "adult": "missing", "table": "yours"}
    assert {name: listed[name] for name in wanted} == wanted


def test_fetch_downloads_and_list_does_not(web, built_in, tmp_path, monkeypatch, capsys):
    file = {"path": "toy", "sha256": hashlib.sha256(b"1,2").hexdigest()}
    file["sources"] = [{"url": web.offer("/toy", b"1,2")}]
    (tmp_path / "dataset").mkdir()
    (tmp_path / "dataset/toy.yaml").write_text(yaml.safe_dump(built_in("blood", files=[file])))
    monkeypatch.setattr(data, "CONF", tmp_path)
    monkeypatch.setenv("SIMLOSS_OFFLINE", "0")
    for action, state in [("list", "missing"), ("fetch", "original"), ("list", "original")]:
        assert main(["data", action]) == 0
        assert states(capsys.readouterr().out) == {"toy": state}


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["fetch", "yeast,pima"], 0, "KEEL"),
        (["fetch", "--strict", "pima"], 1, "stand-in"),
        (["fetch", "adult"], 1, "put it at"),
        (["fetch", "yest"], 1, "Did you mean 'yeast'"),
        (["fetch", "table"], 1, "Needs dataset.path"),
    ],
)
def test_the_exit_status_says_whether_the_data_is_there(capsys, arguments, status, said):
    assert main(["data", *arguments]) == status
    assert said in "".join(capsys.readouterr())


def test_a_corrupt_file_fails(locations, capsys):
    main(["data", "fetch", "yeast"])
    (locations.data / "tabular/yeast/yeast.data").write_text("damaged")
    assert main(["data", "fetch", "yeast"]) == 1
    assert "is corrupt" in capsys.readouterr().out
