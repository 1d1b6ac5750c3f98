"""One contract for every built-in loss: each declared property is checked against its two sides."""

import json
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from scipy.special import xlogy

from helpers.arrays import approx
from helpers.reference import REFERENCE, assert_matches
from scoreviz import explain
from scoreviz.model.analysis import analyze
from scoreviz.model.functions import evaluate
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.losses.properties import has_psi, psi, shared_score, sign_change
from scoreviz.model.minimizer import Posterior, Unattained, sign_of, span
from scoreviz.model.scene import Scene
from scoreviz.model.specs import build_loss, parse_loss

SPECS = [*LOSSES, "smooth_hinge:gamma=1.4", "focal:alpha=0.25", "focal:alpha=0.5"] + [
    f"{name}:{key}={end}"
    for name, entry in LOSSES.items()
    for key, parameter in entry.parameters.items()
    for end in (parameter.low, parameter.high)
]
ETAS = [Fraction(text) for text in ("0", "0.03", "0.3", "0.45", "1/2", "0.55", "3/4", "0.9", "1")]
GRID = np.arange(-40 * 256, 40 * 256 + 1) / 256


@pytest.fixture(params=SPECS)
def loss(request):
    return build_loss(parse_loss(request.param))


def risk(loss, eta, t):
    terms = zip((eta, 1 - eta), loss.terms(t), strict=True)
    return sum(float(weight) * paid for weight, paid in terms if weight)


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: f"{row['loss']}-{row['eta']}")
def test_reference_minimizers(row):
    assert_matches(explain(loss=row["loss"], eta=row["eta"]), row, 1e-8)


def test_the_reference_covers_the_catalogue():
    assert len(REFERENCE) == 162
    assert {row["loss"] for row in REFERENCE} <= set(LOSSES)


def test_slope_is_the_derivative(loss):
    t = np.linspace(-6, 6, 97) + 0.00317
    change = np.subtract(loss.terms(t + 1e-6), loss.terms(t - 1e-6))
    assert np.array(loss.derivatives(t)) == approx(change / 2e-6, rel=1e-5, abs=1e-8)


def test_kinks_and_jumps_are_the_declared_ones(loss):
    t, h = np.arange(-8, 9) / 4, 1e-7
    for side in loss.sides:
        left, right = np.diff(evaluate(side.value, [t - h, t, t + h]), axis=0) / h
        jumps = np.abs(right) > 1e5
        assert tuple(t[jumps]) == side.jumps
        assert tuple(t[~jumps & (np.abs(right - left) > 1e-3)]) == side.kinks


def test_the_sign_changes_where_it_is_said_to(loss):
    change = sign_change(loss)
    etas = [Fraction(2 * k + 1, 400) for k in range(200)]
    signs = [sign_of(loss.minimizer(Posterior.of(eta))) for eta in etas]
    if change is None:
        assert len(set(signs)) == 1
    else:
        assert signs == [1 if eta > change else -1 for eta in etas]


def test_minimizers_against_brute_force(loss):
    for eta in ETAS:
        minimizer, least = loss.optimum(Posterior.of(eta))
        risks = risk(loss, eta, GRID)
        assert risks.min() >= least - 1e-12
        if isinstance(minimizer, Unattained):
            approach = risks[:: minimizer.direction]
            assert np.all(np.diff(approach) <= 1e-15)
            assert risk(loss, eta, minimizer.direction * 1e300) <= least + 1e-12
            continue
        for piece in minimizer.pieces:
            ends = [end for end in piece[:2] if piece.contains(end)]
            inside = ((piece.low < GRID) & (piece.high > GRID)) | np.isin(GRID, ends)
            assert np.all(np.abs(risks[inside] - least) <= 1e-12)
            assert risk(loss, eta, piece.member) == approx(least, abs=1e-12)
        far = np.all(
            [(p.low - 0.02 > GRID) | (p.high + 0.02 < GRID) for p in minimizer.pieces], axis=0
        )
        worse = risks > least + 1e-13 * bool(least)
        if loss.weight_function:  # it can be too small for the risk to show, but the slope does
            slopes = np.array([float(eta), float(1 - eta)]) @ loss.derivatives(GRID)
            worse |= np.sign(slopes) == np.sign(GRID - minimizer.score)
        assert np.all(worse[far])


def test_convexity(loss):
    values = np.array(loss.terms(GRID[::16]))
    assert loss.convex == bool(np.all(np.diff(values, 2) >= -1e-12 * (1 + values[:, 1:-1])))


def test_calibration_and_the_wrong_sign_risk(loss):
    margins = []
    for eta in (eta for eta in ETAS if 2 * eta > 1 or (2 * eta < 1 and not loss.symmetric)):
        posterior = Posterior.of(eta)
        t = np.r_[GRID, np.clip(span(loss.minimizer(posterior)), -40, 40)]
        wrong = risk(loss, eta, t[t * float(2 * eta - 1) <= 0]).min()
        if has_psi(loss):
            declared = risk(loss, eta, 0)
            if loss.wrong_sign_excess:
                declared = loss.optimum(posterior).risk + loss.wrong_sign_excess(posterior)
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
        ("brier", lambda x: x**2 / 4),
        ("focal:gamma=0,alpha=0.5", lambda x: (xlogy(1 + x, 1 + x) + xlogy(1 - x, 1 - x)) / 4),
        ("hinge", np.abs),
        ("sigmoid", np.abs),
        ("perceptron", np.zeros_like),
    ],
)
def test_psi(name, closed_form):
    gaps = np.linspace(0, 1, 38)
    assert psi(build_loss(parse_loss(name)), gaps) == approx(closed_form(gaps), abs=1e-12)
