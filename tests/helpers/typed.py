"""Typed losses from their text."""

from functools import cache

from scoreviz.model.formula.reading.meaning import read_loss
from scoreviz.model.loss_choice import Formula, loss_for

# Each margin loss of the catalogue, as it might be typed.
TWINS = [
    ("logistic", "log(1 + exp(-t))"),
    ("logistic", "softplus(-t)"),
    ("logistic", "-ln(sigmoid(t))"),
    ("logistic", "log1p(e^t) - t"),
    ("exponential", "exp(-t)"),
    ("probit", "-log((1 + erf(t / sqrt(2))) / 2)"),
    ("savage", "1 / (1 + exp(2t))^2"),
    ("matsushita", "sqrt(1 + t**2) - t"),
    ("focal", "sigmoid(-t)^2 * log1p(exp(-t))"),
    ("smoothed_logistic", "0.95 softplus(-t) + 0.05 softplus(t)"),
    ("tangent", "(2 atan(t) - 1)^2"),
    ("squared", "(1 - t)^2"),
    ("squared", "1 - 2t + t²"),
    ("squared_hinge", "max(0, 1 - t)^2"),
    ("modified_huber", "if(t >= -1, max(0, 1 - t)^2, -4t)"),
    ("smooth_hinge", "max(0, 1 - t)^2 / 2 if t >= 0 else 0.5 - t"),
    ("dwd", "where(t <= 1/2, 1 - t, 1 / (4t))"),
    ("hinge", "max(0, 1 - t)"),
    ("hinge", "abs(1 - t) / 6 * 3 + (1 - t) / 2"),
    ("sigmoid", "1 - tanh(t)"),
    ("ramp", "min(1, max(0, 1 - t))"),
    ("perceptron", "max(0, -t)"),
    ("zero_one", "if(t < 0, 1, if(t == 0, 0.5, 0))"),
]


def typed_once(text, negative=None):
    """For a loss that one test uses, which is too large to keep."""
    return loss_for(Formula(text, negative))


typed = cache(typed_once)  # many tests use the same losses, more than the product remembers


def parse(text):
    """The tree of a typed loss on positives."""
    return read_loss(text, None, {}, None).positive
