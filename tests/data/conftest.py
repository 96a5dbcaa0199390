import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
import yaml

from simloss.data.dataset import View, load, locate
from simloss.locations import CONF


class Server(ThreadingHTTPServer):
    """Each path's replies are used up in turn, and the last one repeats.

    A reply is a body, an HTTP status, ("cut", body) or "stall".
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.gets, self.closing = {}, [], threading.Event()

    def offer(self, path, *replies):
        self.replies[path] = list(replies)
        return f"http://127.0.0.1:{self.server_port}{path}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.gets.append(self.path)
        replies = self.server.replies.get(self.path, [404])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if reply == "stall":
            self.server.closing.wait()
        elif isinstance(reply, int):
            self.send_error(reply)
        else:
            body = reply[1] if isinstance(reply, tuple) else reply
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if isinstance(reply, tuple) else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def web(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("simloss.data.fetch._silent_hosts", set())
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def online(locations):
    """Only for configs whose every address is on the loopback server."""
    return replace(locations, offline=False)


@pytest.fixture
def built_in():
    """A built-in data set's YAML with some settings replaced."""

    def read(name, /, **options):
        text = (CONF / "dataset" / f"{name}.yaml").read_text("utf-8")
        return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)) | options

    return read


@pytest.fixture
def people():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "age": [np.nan, *random.integers(20, 60, 29)],
            "colour": ["red", "blue", "dark green"] * 10,
            "height": random.normal(170, 9, 30).round(1),
            "outcome": ["well", "well", "ill", "well", "ill"] * 6,
        }
    )


@pytest.fixture
def provide(tmp_path, built_in, locations):
    def locate_and_load(content, **options):
        path = tmp_path / "people.csv"
        if not isinstance(content, bytes):
            content, options = content.to_csv(index=False).encode(), {"separator": ",", **options}
        path.write_bytes(content)
        config = built_in("table", path=str(path), target="outcome") | options
        return locate(config, View(), locations), load(config, View(), locations)

    return locate_and_load
