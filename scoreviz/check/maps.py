"""The links that compete for a set of scores, each under the name that results use."""

from scoreviz.check.isotonic import Staircase
from scoreviz.check.platt import Line
from scoreviz.check.pool import Pool
from scoreviz.check.shapes import AsProbability, Axis, DoubleSigmoid, Isotonic, OnAxis
from scoreviz.model.links.link import EXPONENTIAL, LINEAR, LOGISTIC, PROBIT, Link
from scoreviz.model.links.transforms import Shifted

NAMED = ("logistic", "exponential", "probit", "linear", "identity", "double_sigmoid")
OF_PROBABILITIES = ("identity", "double_sigmoid", "offset", "platt")  # if the pool is `in_unit`
_SIGMOID_OF_ONE = 0.7311  # rounded up, since files round their scores


def named_maps(pool: Pool) -> dict[str, Link]:
    """The links with nothing to fit that the range of the pool's scores allows."""
    maps = {
        "logistic": Link(LOGISTIC.title, "σ(t)", LOGISTIC.shape),
        "exponential": Link(EXPONENTIAL.title, "σ(2t)", EXPONENTIAL.shape),
        "probit": PROBIT,
        "linear": Link(LINEAR.title, "(1 + t)/2", LINEAR.shape),
    }
    if pool.in_unit:
        maps["identity"] = Link("Identity", "t", AsProbability())
    if pool.scores[0] >= 0.5 and pool.scores[-1] <= _SIGMOID_OF_ONE:
        maps["double_sigmoid"] = Link("Double sigmoid", "logit t", DoubleSigmoid())
    return maps


def offset_map(line: Line, axis: Axis) -> Link:
    """σ(z + b), with the line's intercept as b."""
    return _sigmoid_of_line("Offset", axis.symbol, 1.0, line.intercept, axis)


def platt_map(line: Line, axis: Axis) -> Link:
    """σ(a·z + b), with the line's slope and intercept."""
    term = f"{line.slope:.3g} {axis.symbol}"
    return _sigmoid_of_line("Platt", term, line.slope, line.intercept, axis)


def _sigmoid_of_line(title: str, term: str, slope: float, intercept: float, axis: Axis) -> Link:
    formula = f"σ({term} {'+' if intercept >= 0 else '-'} {abs(intercept):.3g})".replace("-", "−")
    return Link(title, formula, OnAxis(Shifted(LOGISTIC.shape, slope, intercept), axis))


def step_map(steps: Staircase) -> Link:
    """The link that follows an isotonic fit."""
    return Link("Isotonic", f"{len(steps.low)} steps", Isotonic(steps))
