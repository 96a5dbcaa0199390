import itertools
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from simloss.errors import ConfigError
from simloss.papers.loading import load_papers
from simloss.report.figures import style, training
from simloss.report.figures.critical_difference import cd_diagram, cd_picture
from simloss.report.figures.embeddings import project, tsne_pictures
from simloss.report.figures.look import Look
from simloss.report.loading import from_store
from simloss.report.pages import VIEWS
from simloss.report.sweeps import sweeps_of
from simloss.stats.ranks import rank_methods
from simloss.store.store import Store

CLOSE = rank_methods(
    pd.read_csv(Path(__file__).parents[1] / "stats/cases/close_ranks.csv", index_col=0)
)


def assert_readable(figure):
    figure.draw_without_rendering()
    drawn = figure.get_tightbbox()
    assert 0 <= drawn.x0 < drawn.x1 <= figure.get_figwidth() and figure.get_figheight() <= 9
    assert min(text.get_fontsize() for text in figure.findobj(Text)) >= 7
    for axes in (axes for axes in figure.axes if axes.axison):
        boxes = [label.get_window_extent() for label in axes.get_yticklabels()]
        assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


@pytest.mark.parametrize(("methods", "width"), [(2, 3.25), (4, None), (24, 3.25)])
def test_no_label_of_a_cd_diagram_meets_another_or_leaves_the_figure(methods, width):
    names = [f"Method {n} " + "with a long name " * (n == 2) for n in range(methods)]
    scores = np.random.default_rng(0).normal(size=(5, methods)) + 0.3 * np.arange(methods)
    with Look(width=width).applied():
        figure = cd_diagram(rank_methods(pd.DataFrame(scores, columns=names)), "A title " * 12, {})
        assert_readable(figure)


def test_figures_are_readable_in_a_column(make_run, results_of):
    rng, names = np.random.default_rng(0), ["ce", "Confidence penalty 1", "Confidence penalty 2"]
    arrays = {"curve_held_out": rng.random((2, 1, 5))}
    runs = [
        make_run(
            f"Data set number {row} with a name of several lines",
            loss,
            rng.random(2),
            arrays=arrays,
        )
        for row in range(3)
        for loss in names
    ]
    pivot = replace(sweeps_of(results_of(runs))[0].whole, metrics=["accuracy"])
    for view in ("curves", "bars", "intervals", "wins"):
        (picture,) = VIEWS[view](pivot)
        with Look(width=3.25).applied():
            assert_readable(picture.draw())
        assert set(picture.numbers()["method"]) >= set(names[1:])


def test_a_style_gives_the_width_font_and_colours_but_cannot_spoil_the_pdf(tmp_path, capsys):
    lines = """font.family: serif  # a comment
        font.serif: No Such Font, STIXGeneral
        figure.figsize: 5, 3
        axes.prop_cycle: cycler('color', ["#FF0000", 'blue'])
        pdf.fonttype: 3
        savefig.bbox: tight
        text.usetex: True"""
    (tmp_path / "venue").write_text(lines, "utf-16", newline="\r\n")
    look = Look.read(str(tmp_path / "venue"), None)
    pdf, _ = style.render(cd_picture("cd", "", CLOSE, "$1 and $2", {}), look)
    assert float(re.search(rb"/MediaBox \[ 0 0 (\S+)", pdf)[1]) == 72 * 5
    assert b"/FontFile2" in pdf and b"STIXGeneral" in pdf and b"/Type3" not in pdf
    assert "savefig.bbox, pdf.fonttype, text.usetex" in capsys.readouterr().err
    assert Look.read(str(tmp_path / "venue"), 3.25).width == 3.25
    with look.applied():
        assert [*style.colours({x: x for x in ("ce", "a", "b")}).values()] == [
            "#FF0000",
            "blue",
            "#FF0000",
        ]


def test_a_style_is_matplotlibs_or_a_file_without_mistakes(tmp_path):
    assert Look.read("ggplot", None).settings["axes.grid"]
    for name, text, message in (("a", "font.sise: 8", "font.sise"), ("b", "font.size: x", "float")):
        (tmp_path / name).write_text(text)
        with pytest.raises(ConfigError, match=message):
            Look.read(str(tmp_path / name), None)


def test_a_loss_keeps_its_colour_in_any_company():
    together = style.colours({name: name for name in ("mine", "ce_psed", "gl_g", "ce")})
    assert len(set(together.values())) == 4
    assert all(style.colours({x: x}) == {x: together[x]} for x in ("ce_psed", "gl_g", "ce"))


def test_tsne_copes_with_few_rows_and_constant_columns():
    embeddings = np.zeros((8, 3), np.float16)
    embeddings[4:, 0] = 1
    assert np.isfinite(project(embeddings)).all()


def test_collapsed_and_missing_embeddings_get_labelled_panels(make_run, results_of):
    embeddings = {"ce": np.ones((20, 4)), "ce_sed": np.full((20, 4), np.inf)}
    results = results_of(make_run("mnist", loss) for loss in embeddings)
    for key, run in results.records.items():
        results.arrays[key]["tsne"] = np.c_[project(embeddings[run["loss"]]), np.zeros(20)]
    (paper,) = (each for each in load_papers() if each.key == "psed")
    (picture,) = tsne_pictures(paper.tables["2"].fill(results))
    labels = [axes.texts[0].get_text() for axes in picture.draw().axes]
    assert labels == ["Collapse", "Not finite", *["Not run"] * 3]


def test_a_curve_is_the_mean_over_splits_and_a_long_one_keeps_its_ends(make_run, results_of):
    curves = np.arange(2000.0) + np.array([0, 2]).reshape(2, 1, 1)
    run = make_run("pima", "ce", splits=2, arrays={"curve_held_out": curves})
    run.config["trainer"]["epochs"] = 2000
    (picture,) = training.curve_pictures(sweeps_of(results_of([run]))[0].whole)
    numbers = picture.numbers()
    assert (len(numbers), *numbers["epoch"].iloc[[0, -1]]) == (100, 1, 2000)
    assert numbers["accuracy"].tolist() == numbers["epoch"].tolist()


def test_a_searched_whole_number_is_not_rounded(make_run, locations):
    run = make_run("pima", "ce", splits=2, arrays={"held_out_scores": np.ones((2, 1, 2))})
    run.config["grid"] = {"width": [512, 1024]}
    (store := Store(locations.results)).put(run)
    (picture,) = training.search_pictures(sweeps_of(from_store(store))[0].whole)
    assert [x.get_text() for x in picture.draw().axes[0].get_xticklabels()] == ["512", "1024"]


def test_a_bar_spans_its_own_members_only():
    bars = [line for line in cd_diagram(CLOSE, "", {}).axes[1].lines if line.get_marker() == "o"]
    spans = [(min(bar.get_xdata()), max(bar.get_xdata())) for bar in bars]
    crossed = [[x for x, rank in CLOSE.ranks.items() if low <= rank <= high] for low, high in spans]
    assert crossed == CLOSE.groups
