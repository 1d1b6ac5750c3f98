"""Which loss to offer next for a comparison."""

from collections.abc import Sequence
from fractions import Fraction

from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.losses.choice import LossChoice
from scoreviz.model.specs import Spec, parse_loss

_TIMES_THE_DEFAULT = (1, 0, 0.5, 2.5, 5, 2, 1.5, 3)  # for the focal loss, γ = 2, 0, 1, 5, …


def unused_like(loss: LossChoice, used: Sequence[LossChoice]) -> LossChoice | None:
    """This loss or, if it is used, the same with another value of its first parameter."""
    if loss not in used:
        return loss
    if not isinstance(loss, Spec) or not LOSSES[loss.name].parameters:
        return None
    key, parameter = next(iter(LOSSES[loss.name].parameters.items()))
    values = (factor * parameter.default for factor in _TIMES_THE_DEFAULT)
    allowed = (value for value in values if parameter.low <= value <= parameter.high)
    variants = (parse_loss(loss.with_setting(key, Fraction(f"{value:g}"))) for value in allowed)
    return next((variant for variant in variants if variant not in used), None)


def another_loss(used: Sequence[LossChoice]) -> LossChoice:
    """A variant of the last loss if it has one, and else the catalogue's first that is not used."""
    return unused_like(used[-1], used) or next(Spec(n) for n in LOSSES if Spec(n) not in used)
