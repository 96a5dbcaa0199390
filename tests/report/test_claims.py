import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from simloss.old_report.evidence import Evidence, digest
from simloss.old_report.paper import assess
from simloss.papers.loading import load_papers

TABULAR = ("pima", "yeast", "blood", "steel", "qsar")
SPREAD = np.array([0.99, 1, 1.01, 1, 1])  # equal values would give no interval
SVM_SETS = ("sonar", "heart", "iono", "wdbc")


def assessments(runs):
    return [assess(paper, Evidence([digest(run) for run in runs])) for paper in load_papers()]


def claims_of(runs):
    names = ("beats", "collapse", "time", "convex", "never_worse", "f1", "mse")
    judgements = [each for found in assessments(runs) for each in found.judgements]
    return dict(zip(names, judgements, strict=True))


@pytest.fixture
def psed_runs(make_run):
    def runs(gains, ce=0.7, slower=1.0, **options):
        return [
            make_run(name, loss, mean, seconds=seconds, **options)
            for name, gain, time in zip(TABULAR, gains, 10 * slower * SPREAD, strict=False)
            for loss, mean, seconds in (("ce", ce, 10), ("ce_psed", ce + gain, time))
        ]

    return runs


@pytest.fixture
def gl_runs(make_run):
    def runs(gains, noise=0.001):
        return [
            make_run(name, loss, mean, model="svc", protocol="fair", splits=5, noise=noise)
            for name, gain in zip(SVM_SETS, gains, strict=False)
            for loss, mean in (("standard", 0.8), ("gl_g", 0.8 + gain))
        ]

    return runs


@pytest.mark.parametrize(
    ("gains", "outcome"),
    [
        ([0.03, 0.04, 0.05, 0.03, 0.04], "holds"),
        ([-0.03, -0.04, -0.05, -0.03, -0.04], "does not hold"),
        ([0.002, 0.003, 0.002, 0.001, 0.002], "does not hold"),
        ([0.1, -0.1, 0.05, -0.02, 0.03], "inconclusive"),
        ([0.05, 0.05], "inconclusive"),
    ],
)
def test_psed_beats_ce(psed_runs, gains, outcome):
    claim = claims_of(psed_runs(gains))["beats"]
    assert claim.as_published.outcome == outcome
    assert (claim.fair.outcome, claim.fair.effect) == ("inconclusive", "")


def test_the_effect_is_the_mean_over_data_sets_with_its_t_interval(psed_runs):
    gains = [0.03, 0.01, 0.05, 0.02, 0.04]
    low, high = stats.ttest_1samp(gains, 0).confidence_interval()
    verdict = claims_of(psed_runs(gains, protocol="fair"))["beats"].fair
    assert f"+0.0300 [{low:+.4f}, {high:+.4f}]" in verdict.effect


@pytest.mark.parametrize(
    "options", [{"origin": "stand-in"}, {"budget": "cpu"}, {"variant": "trainer.epochs=3"}]
)
def test_marked_runs_stay_out_of_the_verdicts(psed_runs, options):
    assert claims_of(psed_runs([0.05] * 5, **options))["beats"].as_published.effect == ""


@pytest.mark.parametrize(
    ("shallow", "deep", "outcome"),
    [(0.0, 0.2, "holds"), (0.2, 0.2, "does not hold"), (-0.3, -0.1, "does not hold")],
)
def test_preventing_collapse_takes_a_smaller_drop_and_a_lead(psed_runs, shallow, deep, outcome):
    runs = psed_runs([shallow] * 5) + psed_runs(deep * SPREAD, ce=0.5, model="mlp8")
    assert claims_of(runs)["collapse"].as_published.outcome == outcome


@pytest.mark.parametrize(("slower", "outcome"), [(1.2, "holds"), (3.0, "does not hold")])
def test_time(psed_runs, slower, outcome):
    verdict = claims_of(psed_runs([0] * 5, slower=slower))["time"].as_published
    assert (verdict.outcome, verdict.effect[:4]) == (outcome, f"{slower:.2f}")


def test_times_from_two_machines_are_not_compared(psed_runs):
    runs = [replace(run, provenance={"hardware": run.cell.loss}) for run in psed_runs([0] * 5)]
    assert claims_of(runs)["time"].as_published.effect == ""


def test_convexity_follows_the_stored_values(properties_run):
    assert claims_of([properties_run])["convex"].fair.outcome == "does not hold"
    properties_run.arrays["convexity_primal"] = np.array([2.0, 1.0, 2.0])
    assert claims_of([properties_run])["convex"].fair.outcome == "inconclusive"


@pytest.mark.parametrize(
    ("gains", "noise", "never_worse", "up_to"),
    [
        ([0.03, 0.0, 0.0, 0.0], 0.001, "holds", "holds only in its best case"),
        ([0.03, 0.02, 0.02, 0.03], 0.001, "holds", "holds"),
        ([0.0, 0.0, 0.0, 0.0], 0.001, "holds", "does not hold"),
        ([0.0, 0.0, 0.0, -0.05], 0.001, "does not hold", "does not hold"),
        ([0.03, -0.03, 0.0, 0.0], 0.05, "inconclusive", "inconclusive"),
        ([0.0], 0.001, "inconclusive", "inconclusive"),
    ],
)
def test_gl_claims(gl_runs, gains, noise, never_worse, up_to):
    claims = claims_of(gl_runs(gains, noise))
    assert (claims["never_worse"].fair.outcome, claims["f1"].fair.outcome) == (never_worse, up_to)


def test_a_lower_mse_is_a_relative_gain(make_run):
    options = {"model": "mlp_shallow", "protocol": "gl_paper", "metrics": ("mse",)}
    runs = [make_run("parkinsons", *each, **options) for each in (("mse", 80), ("gl_q", 76))]
    verdict = claims_of(runs)["mse"].as_published
    assert verdict.outcome == "holds only in its best case"
    assert "+5.0%" in verdict.effect


def test_fewer_splits_count_under_fair_and_are_named_but_not_under_a_papers_protocol(psed_runs):
    fewer = {"variant": "protocol.splits=5", "splits": 5}
    claim = claims_of(psed_runs([0.05] * 5, **fewer) + psed_runs([0] * 5, protocol="fair", **fewer))
    assert claim["beats"].as_published.effect == ""
    assert "With 5 splits: " in claim["beats"].fair.basis


def test_the_findings_follow_the_runs(psed_runs, gl_runs, make_run):
    def findings(runs):
        return [line for found in assessments(runs) for line in found.paper.findings(found)]

    def deep(ce, frozen):  # the paper prints about 0.3
        means = {"ce": ce, "ce_frozen": frozen}
        return [make_run("yeast", loss, mean, model="mlp8") for loss, mean in means.items()]

    runs = psed_runs(0.05 * SPREAD) + psed_runs([0] * 5, protocol="fair")
    _, shallow, depth, convexity, gains = findings(runs + deep(0.6, 0.3) + gl_runs([0.03, -0.01]))
    assert "5.0 points higher as printed, untested with both" in shallow
    assert "practically the same under our fair protocol" in shallow
    assert "like untrained hidden layers" in depth
    assert "convex" not in convexity
    assert re.search(r"\+1.0 points in F1 .* fairly; none is statistically significant", gains)

    runs = psed_runs(-0.05 * SPREAD) + deep(0.3, 0.6) + gl_runs(0.03 * SPREAD)
    _, shallow, depth, _, gains = findings(runs)
    assert "5.0 points lower as printed" in shallow
    assert "untrained" not in depth
    assert "only that in F1 when tuned fairly is" in gains
