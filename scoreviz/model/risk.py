"""The conditional risk over many scores at once."""

from typing import NamedTuple

import numpy as np

from scoreviz.model.functions import Floats, evaluate
from scoreviz.model.losses.loss import Loss, weighted


class Costs(NamedTuple):
    """What each class pays at some scores. NaN at a jump, so that no line is drawn across it."""

    scores: Floats
    positive: Floats
    negative: Floats


class RiskTerms(NamedTuple):
    positive: Floats
    negative: Floats
    total: Floats


def costs(loss: Loss, scores: Floats) -> Costs:
    jump = np.isin(np.abs(scores), np.abs(loss.jumps))
    return Costs(scores, *(np.where(jump, np.nan, loss.at(sign * scores)) for sign in (1, -1)))


def risk_terms(paid: Costs, class_weights: tuple[float, float]) -> RiskTerms:
    positive, negative = map(weighted, class_weights, (paid.positive, paid.negative))
    return RiskTerms(positive, negative, evaluate(lambda term: term + negative, positive))
