import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, ndtr

from scoreviz import InputError, explain
from scoreviz.model.training.data import parse_truth, typed_eta

X = np.linspace(-2.95, 2.95, 60)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("sigmoid(2x)", expit(2 * X)),
        ("sigmoid(ex - xx)", expit(np.e * X - X * X)),
        ("η(x) = σ(2x − 1)", expit(2 * X - 1)),
        ("1/(1+np.exp(-1000*x))", expit(1000 * X)),
        ("0.5+0.4*sin(2*x)", 0.5 + 0.4 * np.sin(2 * X)),
        (r"\frac{1}{2} + 0.4\cos(\pi x)", 0.5 + 0.4 * np.cos(np.pi * X)),
        ("sin(x)^2", np.sin(X) ** 2),
        ("cos^2(X)", np.cos(X) ** 2),
        ("Phi(x)", ndtr(X)),
        ("(x+3)/6", (X + 3) / 6),
        ("0.3", 0.3 + 0 * X),
        (0.3, 0.3 + 0 * X),
        ("0.9 if x > 1 else 0.2", np.where(X > 1, 0.9, 0.2)),
        ("0.1 + 0.8*(x > 0)", np.where(X > 0, 0.9, 0.1)),
        ("x >= 0", 1.0 * (X > 0)),
        ("-1 < x < 1", 1.0 * (abs(X) < 1)),
        ("abs(x) < 1", 1.0 * (abs(X) < 1)),
    ],
)
def test_spellings(typed, expected):
    assert typed_eta(parse_truth(typed), X) == approx(expected)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("x", "is −3 at x = −3"),
        ("0.5 + 0.6*exp(-(x-1)^2)", "is 1.1 at x = 1"),
        ("1.0000001", "is 1.0000001 at"),
        ("sqrt(x)/2", "undefined at x = −3"),
        ("abs(sin(x)/x)", "undefined at x = 0"),
        ("1/abs(x-2)", "is ∞ at x = 2"),
        ("sigmoid(t)", "only letter may be x, but it has t"),
        ("sigmoid(a*x)", "it has a"),
        ("sigmoid(2*", "Expected a number, x or a function"),
        ("", "empty"),
        ("print('hello')", "Unknown name 'print'"),
        ("x" * 500, "limit is 400"),
        ([], "must be text"),
    ],
)
def test_what_is_no_probability_is_refused(typed, message):
    with pytest.raises(InputError, match=message):
        parse_truth(typed)


def test_a_loss_still_has_no_sine():
    parse_truth("sin(x)^2")
    with pytest.raises(InputError, match="Unknown name 'sin'"):
        explain(formula="sin(x)^2")
