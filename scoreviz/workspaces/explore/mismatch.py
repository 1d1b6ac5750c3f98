"""A link mismatch in words: its leading cause, and each cause's share."""

import math

from scoreviz.model.analysis import Analysis
from scoreviz.model.causes import ErrorCause, ErrorShares, causes, size_ratio
from scoreviz.model.loss_link_pair import LossLinkPair
from scoreviz.model.specs import split_shift
from scoreviz.notation import text

_TENDENCIES = {
    "toward_half": "pulls probabilities toward ½",
    "away_from_half": "pushes probabilities away from ½",
    "up": "overstates probabilities",
    "down": "understates probabilities",
    "mixed": "distorts probabilities",
}
_RATIOS = {0.5: "half", 2.0: "twice"}


def gist(analysis: Analysis) -> str:
    if analysis.error == 0:
        return "Right at this η, but wrong at others."
    if analysis.pair.keeps_sign:
        return "The class is right, the probability is not."
    if analysis.probability is None or not analysis.bayes_class:
        return "The probability is wrong, at times the class too."
    if (analysis.probability - 0.5) * analysis.bayes_class > 0:
        return "The class is right here, the probability is not."
    return "The probability is wrong, and so is its class."


def detail(analysis: Analysis) -> str:
    pair, found = analysis.pair, causes(analysis)
    leading = _cause(found.shares[0].cause, pair)
    if len(found.shares) > 1:
        return f"{leading}. {_shares(found)}."
    effect = _TENDENCIES[pair.tendency]
    if found.shares[0].cause == ("link",) and pair.loss.meaning:
        return f"{leading}. That {effect}. The best score is {pair.loss.meaning}."
    return f"{leading}. That {effect}."


def _cause(cause: ErrorCause, pair: LossLinkPair) -> str:
    if cause == ("link",):
        ratio = size_ratio(pair) or 0
        for value, word in _RATIOS.items():
            if math.isclose(ratio, value):
                return f"This loss learns scores {word} the size this link expects"
        return "This link does not fit this loss's scores"
    _, scale, offset = split_shift(pair.chosen)
    weight = text.fraction(pair.objective.weight)
    sentences: dict[ErrorCause, str] = {
        ("scale",): f"The link multiplies every score by {text.fraction(scale)}",
        ("offset",): f"The link adds an offset of {text.fraction(offset)} to every score",
        ("weight",): f"The link does not undo the class weight of {weight}",
        ("link", "scale"): "The scale nearly fits this link to this loss, but not quite",
        ("offset", "weight"): "The offset nearly undoes the class weight, but not quite",
    }
    return sentences[cause].replace(" -", " −")


def _shares(found: ErrorShares) -> str:
    listed = ", ".join(
        f"{' with '.join(cause)} {text.number(error, signed=True)}" for cause, error in found.shares
    )
    return f"Shares of the {'error' if found.here else 'mean error over all η'}: {listed}"
