"""What the page opens with, and how it behaves in a browser."""

import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from simloss.cli.main import main
from simloss.old_report.build import assemble
from simloss.old_report.evidence import Evidence, digest
from simloss.old_report.exhibits import Exhibit, Part
from simloss.old_report.figures.style import Picture, render
from simloss.old_report.page import page
from simloss.old_report.table import MISSING, Column, Entry, Table

BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
# Each frame holds the page at one width; headings are clicked as a reader would.
PROBE = """
onload = () => {
  const found = [...document.querySelectorAll("iframe")].map((frame) => {
    const page = frame.contentDocument, table = page.querySelector("#board-overview table");
    const names = () => [...table.tBodies[0].rows].map((row) => row.cells[0].textContent.trim());
    const sortedBy = (at) => (table.querySelectorAll("button")[at].click(), names().join(""));
    return {
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      contents: page.querySelector("nav").offsetHeight > 0,
      unfolded: page.querySelector("nav details").open,
      verdict: page.querySelector("#verdict").getBoundingClientRect().top,
      images: [...page.images].map((image) => image.naturalWidth > 0),
      fetched: frame.contentWindow.performance.getEntriesByType("resource").length,
      orders: [1, 1, 1, 2, 0].map(sortedBy),
    };
  });
  document.body.textContent = JSON.stringify(found);
};
"""


@pytest.fixture
def board():
    rows = [
        [Entry("b"), Entry("10.5", "± 0.1", "†"), Entry("2 min", fields={"": 120.0})],
        [Entry("a"), MISSING, Entry("1 h", fields={"": 3600.0})],
        [Entry("d"), Entry("-3", bold=True), Entry("30 s", fields={"": 30.0})],
        [Entry("c"), Entry("+9"), Entry("40 s", fields={"": 40.0})],
    ]
    table = Table("board", "Board", [Column("Name", left=True), Column("x"), Column("Time")], rows)
    exhibits = [Exhibit("board", "Board", "board", "", "", "a_long_command_" * 20, [table])]
    return Part("board", "The leaderboard", exhibits, findings=["Somebody leads."])


def headings(text):
    return re.findall(r'<h2 id="(\w+)"', text)


def test_a_readers_page_opens_with_their_verdict_and_has_no_paper(put, locations, capsys):
    for loss, mean in (("ce", 0.7), ("ce_psed", 0.7), ("mine", 0.8)):
        put("pima", loss, mean, protocol="fair")
    assert main(["report"]) == 0
    folder = locations.results / "report"
    text = (folder / "index.html").read_text()
    assert headings(text) == ["verdict", "own", "reading"]
    assert "mine is better than CE" in text[: text.index('id="own"')]
    assert "mine is better than CE" in capsys.readouterr().out
    assert "not run" not in text and "PSED paper" not in text
    assert all(
        (folder / f"tables/{name}.csv").exists() for name in ("published_cells", "audit_mlp3")
    )


def test_only_the_paper_that_was_run_is_shown(make_run, papers):
    results = [digest(make_run("sonar", "gl_g", model="svc", protocol="gl_paper", metrics=["f1"]))]
    report = assemble(Evidence(results), papers, wanted=lambda name: name == "gl_table3")
    assert [each.paper.name for each in report.papers] == ["GL"]
    assert "PSED" not in page(report, {})


def test_the_reference_opens_with_the_findings_and_the_leaderboard(papers, board):
    text = page(assemble(Evidence([]), papers, extra=[board], is_reference=True), {})
    assert headings(text)[:4] == ["findings", "board", "verdicts", "agreement"]
    assert "Somebody leads." in text[: text.index('id="board"')]
    contents = re.findall(r'href="#([\w-]+)', text[text.index("<nav") : text.index("</nav")])
    assert [name for name in contents if name in headings(text)] == headings(text)
    assert all(text.count(f'id="{name}"') == 1 for name in contents)


def test_a_readers_place_on_the_leaderboard_is_their_verdict(make_run, board):
    mine = replace(board, cells=frozenset([make_run("pima", "mine").cell]))
    for part, said in ((mine, "Somebody leads."), (replace(mine, findings=[]), "no new loss")):
        text = page(assemble(Evidence([]), [], extra=[part]), {})
        assert said in text[text.index('id="verdict"') : text.index('id="board"')]


def test_stale_runs_are_announced(make_run):
    results = [digest(make_run("a", "mine", protocol="fair"), "its file has changed")]
    text = page(assemble(Evidence(results), []), {})
    assert "Stale, and marked with !: 1 run" in text[: text.index("<h2")]


@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
def test_in_a_browser_it_fits_loads_nothing_and_sorts(make_run, board, tmp_path):
    losses = ["ce", *(f"a_rather_long_name_{number}" for number in range(4))]
    runs = [
        make_run(d, loss, protocol="fair", metrics=["accuracy"]) for d in "abc" for loss in losses
    ]
    report = assemble(Evidence([*map(digest, runs)]), [], extra=[board])
    images = {item.name: render(item)[1] for item in report.items() if isinstance(item, Picture)}
    source = html.escape(page(report, images))
    frames = [
        f'<iframe width={width} height=800 srcdoc="{source}"></iframe>' for width in (1400, 360)
    ]
    probe = tmp_path / "probe.html"
    probe.write_text(f"<meta charset=utf-8>{''.join(frames)}<script>{PROBE}</script>", "utf-8")
    switches = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    switches += " disable-component-update disable-sync dump-dom"
    flags = [f"--{switch}" for switch in switches.split()]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    done = subprocess.run(
        [BROWSER, *flags, probe.as_uri()], capture_output=True, text=True, timeout=120
    )
    wide, narrow = json.loads(re.search(r"<body>(.*)</body>", done.stdout, re.DOTALL)[1])
    assert (wide["unfolded"], narrow["unfolded"]) == (True, False)
    for found in (wide, narrow):
        assert (found["overflow"], found["fetched"], found["contents"]) == (0, 0, True)
        assert found["verdict"] < 400
        assert found["images"] == [True]
        assert found["orders"] == ["dcba", "bcda", "badc", "dcba", "abcd"]
