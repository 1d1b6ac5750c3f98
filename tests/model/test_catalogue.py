"""One contract for every built-in loss: each declared property is checked against φ itself."""

import json
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from pytest import approx

from helpers.reference import REFERENCE, assert_matches
from scoreviz import explain
from scoreviz.model.analysis import analyze
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.losses.properties import shared_score
from scoreviz.model.losses.psi import psi
from scoreviz.model.minimizer import Unattained
from scoreviz.model.posterior import Posterior
from scoreviz.model.scene import Scene
from scoreviz.model.specs import build_loss, parse_loss

SPECS = [*LOSSES, "smooth_hinge:gamma=1.4"] + [
    f"{name}:{key}={end}"
    for name, entry in LOSSES.items()
    for key, parameter in entry.parameters.items()
    for end in (parameter.low, parameter.high)
]
ETAS = [Fraction(text) for text in ("0", "0.03", "0.3", "1/2", "0.55", "3/4", "0.9", "1")]
GRID = np.arange(-40 * 256, 40 * 256 + 1) / 256


@pytest.fixture(params=SPECS)
def loss(request):
    return build_loss(parse_loss(request.param))


def risk(loss, eta, t):
    return float(eta) * loss.at(t) + float(1 - eta) * loss.at(-np.asarray(t))


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: f"{row['loss']}-{row['eta']}")
def test_reference_minimizers(row):
    assert_matches(explain(loss=row["loss"], eta=row["eta"]), row, 1e-8)


def test_the_reference_covers_the_catalogue():
    assert len(REFERENCE) == 162
    assert {row["loss"] for row in REFERENCE} <= set(LOSSES)


def test_slope_is_the_derivative(loss):
    t = np.linspace(-6, 6, 97) + 0.00317
    assert loss.slope(t) == approx(
        (loss.at(t + 1e-6) - loss.at(t - 1e-6)) / 2e-6, rel=1e-5, abs=1e-8
    )


def test_kinks_and_jumps_are_the_declared_ones(loss):
    t, h = np.arange(-8, 9) / 4, 1e-7
    left, right = (loss.at(t) - loss.at(t - h)) / h, (loss.at(t + h) - loss.at(t)) / h
    jumps = np.abs(right) > 1e5
    assert tuple(t[jumps]) == loss.jumps
    assert tuple(t[~jumps & (np.abs(right - left) > 1e-3)]) == loss.kinks


def test_minimizers_against_brute_force(loss):
    for eta in ETAS:
        minimizer, least = loss.optimum(Posterior.of(eta))
        risks = risk(loss, eta, GRID)
        assert risks.min() >= least - 1e-12
        if isinstance(minimizer, Unattained):
            approach = risks[:: minimizer.direction]
            assert np.all(np.diff(approach) <= 1e-15)
            assert loss.at(1e300) * max(eta, 1 - eta) <= least + 1e-12
            continue
        inside = np.array([any(piece.contains(t) for piece in minimizer.pieces) for t in GRID])
        assert risks[inside] == approx(least, abs=1e-12)
        for piece in minimizer.pieces:
            assert risk(loss, eta, piece.member) == approx(least, abs=1e-12)
        far = np.all(
            [(p.low - 0.02 > GRID) | (p.high + 0.02 < GRID) for p in minimizer.pieces], axis=0
        )
        assert np.all(risks[far] > least + 1e-13)


def test_convexity(loss):
    values = loss.at(GRID[::16])
    assert loss.convex == bool(np.all(np.diff(values, 2) >= -1e-12 * (1 + values[1:-1])))


def test_calibration_and_the_wrong_sign_risk(loss):
    margins = []
    for eta in (eta for eta in ETAS if 2 * eta > 1):
        posterior = Posterior.of(eta)
        wrong = risk(loss, eta, GRID[GRID <= 0]).min()
        declared = loss.wrong_sign_risk(posterior) if loss.wrong_sign_risk else loss.at(0)
        assert declared == approx(wrong)
        margins.append(wrong - loss.optimum(posterior).risk)
    assert loss.calibrated == (min(margins) > 1e-12)


def test_the_link_returns_eta_or_two_etas_share_a_score(loss):
    best = {eta: loss.minimizer(Posterior.of(eta)) for eta in ETAS}
    if loss.link:
        for eta, minimizer in best.items():
            ends = [end for piece in minimizer.pieces for end in piece[:2]]
            assert loss.link.probability(ends) == approx(float(eta), abs=1e-12)
        assert all(a != b for a, b in combinations(best.values(), 2))
        return
    first, second, score = shared_score(loss)
    assert first != second
    for eta in (first, second):
        assert risk(loss, eta, np.clip(score, -40, 40)) == approx(risk(loss, eta, GRID).min())


@pytest.mark.parametrize("spec", SPECS)
def test_no_score_gives_nan_or_a_warning(spec):
    for eta in (0, "1e-300", 0.5, 1):
        analysis = analyze(Scene().changed(loss=spec, eta=eta))
        for t in (-1.7e308, -1e300, -1e10, -750, -1e-320, 0, 750, 1e10, 1e300, 1.7e308):
            probe = analysis.probe(t)
            assert probe.risk >= 0
            assert 0 <= probe.probability <= 1 if analysis.loss.link else probe.probability is None
        json.dumps(explain(loss=spec, eta=eta, link="identity").to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("name", "closed_form"),
    [
        ("exponential", lambda x: 1 - np.sqrt(1 - x**2)),
        ("squared", np.square),
        ("hinge", np.abs),
        ("sigmoid", np.abs),
        ("perceptron", np.zeros_like),
    ],
)
def test_psi(name, closed_form):
    gaps = np.linspace(0, 1, 38)
    assert psi(build_loss(parse_loss(name)), gaps) == approx(closed_form(gaps), abs=1e-12)
