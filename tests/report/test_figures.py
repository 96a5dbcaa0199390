import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from simloss.papers.loading import load_papers
from simloss.report.figures import style, training
from simloss.report.figures.critical_difference import cd_diagram
from simloss.report.figures.embeddings import project, tsne_pictures
from simloss.report.sweeps import sweeps_of
from simloss.stats.ranks import rank_methods


@pytest.mark.parametrize("methods", [2, 7, 24])
def test_no_label_of_a_cd_diagram_meets_another_or_leaves_the_figure(methods):
    names = [f"Method {n} " + "with a rather long name " * (n % 4) for n in range(methods)]
    scores = np.random.default_rng(0).normal(size=(12, methods)) + 0.3 * np.arange(methods)
    figure = cd_diagram(rank_methods(pd.DataFrame(scores, columns=names)), "A title " * 12)
    FigureCanvasAgg(figure).draw()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) > 2 * methods + 3
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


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
    labels = [axes.texts[0].get_text().split(":")[0] for axes in picture.draw().axes]
    assert labels == ["Collapse", "Embeddings not finite", *["Not run"] * 3]


def test_a_curve_is_the_mean_over_splits_and_a_long_one_keeps_its_ends(make_run, results_of):
    curves = np.arange(2000.0) + np.array([0, 2]).reshape(2, 1, 1)
    run = make_run("pima", "ce", splits=2, arrays={"curve_held_out": curves})
    run.config["trainer"]["epochs"] = 2000
    (picture,) = training.curve_pictures(sweeps_of(results_of([run]))[0].whole)
    numbers = picture.numbers()
    assert (len(numbers), *numbers["epoch"].iloc[[0, -1]]) == (100, 1, 2000)
    assert numbers["accuracy"].tolist() == numbers["epoch"].tolist()


def test_a_bar_touches_its_own_members_only():
    scores = pd.read_csv(Path(__file__).parents[1] / "stats/cases/close_ranks.csv", index_col=0)
    ranking = rank_methods(scores)
    lines = cd_diagram(ranking, "Close").axes[0].lines
    stems = sorted(line.get_xdata()[0] for line in lines if len(line.get_xdata()) == 3)
    bars = [line for line in lines if line.get_linewidth() == 3]
    for bar, group in zip(bars, ranking.groups, strict=True):
        low, high = bar.get_xdata()
        crossed = [name for name, x in zip(ranking.ranks, stems, strict=True) if low <= x <= high]
        assert (crossed, bar.get_solid_capstyle()) == (group, "butt")
