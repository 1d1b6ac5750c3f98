"""The links that compete for a set of scores, each under the name that results use."""

from dataclasses import replace

from scoreviz.core.errors import InputError
from scoreviz.model.calibration.advice.shapes import Floored, FromLogarithm
from scoreviz.model.calibration.fitting.isotonic import Staircase
from scoreviz.model.calibration.fitting.platt import Line
from scoreviz.model.calibration.fitting.shapes import (
    AsProbability,
    Axis,
    DoubleSigmoid,
    Isotonic,
    OnAxis,
)
from scoreviz.model.calibration.pool import Block, ScoreCounts
from scoreviz.model.links.function import Shifted
from scoreviz.model.links.link import EXPONENTIAL, LINEAR, LOGISTIC, PROBIT, Link
from scoreviz.model.specs import MATCHED, build_link, parse_link

MARGIN_LINKS = ("logistic", "exponential", "probit", "linear")
# The catalogue's other links, each with the settings that are tried.
CATALOGUE = {
    "focal": [f"focal:gamma={gamma}" for gamma in (0.5, 1, 1.5, 2, 2.5, 3, 4, 5)],
    "smoothed_logistic": [f"smoothed_logistic:epsilon={e}" for e in (0.05, 0.1, 0.15, 0.2, 0.3)],
    "smooth_hinge": [f"smooth_hinge:gamma={gamma}" for gamma in (0.5, 2)],
    "dwd": [f"dwd:q={q}" for q in (0.5, 1, 2)],
    "matsushita": ["matsushita"],
    "tangent": ["tangent"],
}
_READ_THROUGH_A_SIGMOID = ("focal", "smoothed_logistic")  # so their scores may be probabilities
NAMED = (*MARGIN_LINKS, "identity", "double_sigmoid", "log_probability", *CATALOGUE)
IN_USE = "in_use"  # the name of a map in use that is none of the others
_IDENTITY = Link("Identity", "t", AsProbability())
_LOGARITHM = Link("Log-probability", "exp t", FromLogarithm())
_SIGMOID_OF_ONE = 0.7311  # rounded up, since files round their scores


def named_maps(pool: ScoreCounts) -> dict[str, Link]:
    """The links with nothing to fit that the range of the pool's scores allows."""
    maps = {
        "logistic": Link(LOGISTIC.title, "σ(t)", LOGISTIC.function),
        "exponential": Link(EXPONENTIAL.title, "σ(2t)", EXPONENTIAL.function),
        "probit": PROBIT,
        "linear": Link(LINEAR.title, "(1 + t)/2", LINEAR.function),
    }
    if pool.in_unit:
        maps["identity"] = _IDENTITY
    if pool.scores[0] >= 0.5 and pool.scores[-1] <= _SIGMOID_OF_ONE:
        maps["double_sigmoid"] = Link("Double sigmoid", "logit t", DoubleSigmoid())
    if pool.scores[-1] <= 0 and not pool.in_unit:
        maps["log_probability"] = _LOGARITHM
    return maps


def map_in_use(pool: ScoreCounts, using: str | None) -> tuple[str, str, Link]:
    """The text of `using` in full, the name of its candidate, and its link.

    Raises InputError if it names no link, or takes as probabilities scores that are none.
    """
    if using is None:
        using = "identity" if pool.in_unit else "logistic"
    word = str(using).strip().lower().replace("-", "_")
    if word == "log_probability":
        return word, word, _LOGARITHM
    spec = parse_link("identity" if word == "probability" else using)
    text, named = str(spec), named_maps(pool)
    if spec.name == MATCHED:
        raise InputError("There is no loss here for a link to match. Name one, such as logistic.")
    if text in named:
        return text, text, named[text]
    if text == "identity":
        raise InputError(
            f"These scores run from {pool.scores[0]:g} to {pool.scores[-1]:g}, so they are not "
            "probabilities. Name the link that they are read with, such as logistic."
        )
    link = build_link(spec)
    if spec.name == "identity":  # scaled or shifted, it can leave [0, 1]
        link = replace(link, function=Floored(link.function, 0))
    return text, IN_USE, link


def best_of_catalogue(groups: Block, axis: Axis, floor: float) -> tuple[str, Link]:
    """Of the catalogue's other links, the one with the least loss, clipped at `floor`."""

    def link_of(text: str) -> Link:
        link = build_link(parse_link(text))
        name_in_sentence = link.title if text == "matsushita" else link.title.lower()
        formula = f"the {name_in_sentence} link of {axis.symbol}"
        return Link(
            link.title, formula, OnAxis(link.function, axis) if axis.is_logit else link.function
        )

    names = _READ_THROUGH_A_SIGMOID if axis.is_logit else CATALOGUE
    tried = [(name, link_of(text)) for name in names for text in CATALOGUE[name]]
    return min(tried, key=lambda each: groups.log_loss(each[1].probability(groups.scores), floor))


def temperature_map(temperature: float, axis: Axis) -> Link:
    """σ(z / T)."""
    shape = OnAxis(Shifted(LOGISTIC.function, 1 / temperature), axis)
    return Link("Temperature", f"σ({axis.symbol} / {temperature:.3g})", shape)


def offset_map(line: Line, axis: Axis) -> Link:
    """σ(z + b), with the line's intercept as b."""
    return _sigmoid_of_line("Offset", axis.symbol, 1.0, line.intercept, axis)


def platt_map(line: Line, axis: Axis) -> Link:
    """σ(a·z + b), with the line's slope and intercept."""
    term = f"{line.slope:.3g} {axis.symbol}"
    return _sigmoid_of_line("Platt", term, line.slope, line.intercept, axis)


def _sigmoid_of_line(title: str, term: str, slope: float, intercept: float, axis: Axis) -> Link:
    formula = f"σ({term} {'+' if intercept >= 0 else '-'} {abs(intercept):.3g})".replace("-", "−")
    return Link(title, formula, OnAxis(Shifted(LOGISTIC.function, slope, intercept), axis))


def step_map(steps: Staircase) -> Link:
    """The link that follows an isotonic fit."""
    return Link("Isotonic", f"{len(steps.low)} steps", Isotonic(steps))
