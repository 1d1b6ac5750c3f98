"""The links with nothing to fit, each under the name that results use."""

from dataclasses import replace

from scoreviz.core.errors import InputError
from scoreviz.model.calibration.counts import Bins, ScoreCounts
from scoreviz.model.calibration.maps import (
    AsProbability,
    Axis,
    DoubleSigmoid,
    FromLogarithm,
    OnAxis,
)
from scoreviz.model.calibration.result import IN_USE, NO_MAP
from scoreviz.model.link_choice import link_for, parse_link_choice
from scoreviz.model.links.function import Clipped
from scoreviz.model.links.link import EXPONENTIAL, LINEAR, LOGISTIC, PROBIT, Link
from scoreviz.model.specs import MATCHED, build_link, parse_link

MARGIN_LINKS = {
    "logistic": replace(LOGISTIC, formula="σ(t)"),
    "exponential": replace(EXPONENTIAL, formula="σ(2t)"),
    "probit": PROBIT,
    "linear": replace(LINEAR, formula="(1 + t)/2, clipped to [0, 1]"),
}
CATALOGUE = {  # the catalogue's other links, each with the settings that are tried
    "focal": [f"focal:gamma={gamma}" for gamma in (0.5, 1, 1.5, 2, 2.5, 3, 4, 5)],
    "smoothed_logistic": [f"smoothed_logistic:epsilon={e}" for e in (0.05, 0.1, 0.15, 0.2, 0.3)],
    "smooth_hinge": [f"smooth_hinge:gamma={gamma}" for gamma in (0.5, 2)],
    "dwd": [f"dwd:q={q}" for q in (0.5, 1, 2)],
    "matsushita": ["matsushita"],
    "tangent": ["tangent"],
}
NAMED = (*MARGIN_LINKS, "identity", "double_sigmoid", "log_probability", *CATALOGUE)
_READ_THROUGH_A_SIGMOID = ("focal", "smoothed_logistic")  # so their scores may be probabilities
_LOGARITHM = Link("Log-probability", "exp t", FromLogarithm())
_SIGMOID_OF_ONE = 0.7311  # rounded up, since files round their scores


def usual_links(counts: ScoreCounts) -> dict[str, Link]:
    """Return the usual links that the range of the scores allows."""
    links, (low, high) = dict(MARGIN_LINKS), counts.scores[[0, -1]]
    if counts.in_unit:
        links["identity"] = Link("Identity", "t", AsProbability())
    elif high <= 0:
        links["log_probability"] = _LOGARITHM
    if low >= 0.5 and high <= _SIGMOID_OF_ONE:
        links["double_sigmoid"] = Link("Double sigmoid", "logit t", DoubleSigmoid())
    return links


def link_in_use(counts: ScoreCounts, using: str | None) -> tuple[str, dict[str, Link]]:
    """Return `using` written in full, and its link, if any, under its name as a candidate.

    Raises
    ------
    InputError
        If it names no link, or takes for probabilities scores that are none.
    """
    if using is None:
        using = "identity" if counts.in_unit else "logistic"
    word = str(using).strip().lower().replace("-", "_")
    if word in (NO_MAP, "log_probability"):
        return word, {} if word == NO_MAP else {word: _LOGARITHM}
    spec = parse_link_choice("identity" if word == "probability" else using)
    text, usual = str(spec), usual_links(counts)
    if spec.name == MATCHED:
        raise InputError("There is no loss here for a link to match. Name one, such as logistic.")
    if text in usual:
        return text, {text: usual[text]}
    if text == "identity":
        raise InputError(
            f"These scores run from {counts.scores[0]:g} to {counts.scores[-1]:g}, so they are not "
            "probabilities. Name the link that they are read with, such as logistic."
        )
    link = link_for(spec)
    if link.leaves_unit_interval:
        link = Link(link.title, f"{link.formula}, clipped to [0, 1]", Clipped(link.function, 0))
    return text, {IN_USE: link}


def best_of_catalogue(groups: Bins, axis: Axis, floor: float) -> tuple[str, Link]:
    """Return the catalogue's other link with the least log loss when clipped at `floor`."""

    def link_of(text: str) -> Link:
        link = build_link(parse_link(text))
        title = link.title if text == "matsushita" else link.title.lower()
        function = link.function if axis == Axis(is_logit=False) else OnAxis(link.function, axis)
        return Link(link.title, f"the {title} link of {axis.symbol}{axis.clipping}", function)

    names = _READ_THROUGH_A_SIGMOID if axis.is_logit else CATALOGUE
    tried = [(name, link_of(text)) for name in names for text in CATALOGUE[name]]
    return min(tried, key=lambda each: groups.log_loss(each[1].probability(groups.scores), floor))
