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
    jump = np.isin(scores, [t for side in loss.sides for t in side.jumps])
    return Costs(scores, *(np.where(jump, np.nan, paid) for paid in loss.terms(scores)))


def risk_terms(paid: Costs, class_weights: tuple[float, float]) -> RiskTerms:
    positive, negative = map(weighted, class_weights, (paid.positive, paid.negative))
    return RiskTerms(positive, negative, evaluate(lambda term: term + negative, positive))
