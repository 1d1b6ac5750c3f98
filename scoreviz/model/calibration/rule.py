"""The rule that turns losses into a status, for any number of classes.

Each loss here is a `Candidate.penalized_log_loss`: a total log loss in nats that allows for what
was fitted. The reference is the loss of the best map that the one in use is compared with.
"""

import math

ROWS_TO_DENY_SIGNAL = 200  # on fewer, a useful model can look like noise
MARGIN = 4.6  # the least difference in loss that counts: a likelihood ratio of 100
WORTH_A_CHANGE = 1.5  # a smaller gain over a map that is not rejected is too often luck
AS_GOOD_SHARE = 0.001  # of the loss: what a simpler map may add to it, and still be advised
FORGIVEN_SHARE = 0.005  # of the reference, since no real model follows a link exactly
_CONFIRMED_SHARE = 0.01  # of the reference: the most excess loss that a confirmed map may hide
# Chance moves the square root of an excess loss with a standard deviation near 1/√2. This is about
# 1.7 of those: a one-sided 95% bound.
_CHANCE_ALLOWANCE = 1.2
_GROWTH = 1.25


def is_as_good(loss: float, reference: float) -> bool:
    """Return whether a loss is within the tolerance of the reference."""
    return loss - reference <= max(MARGIN, FORGIVEN_SHARE * reference)


def is_confirmed(loss: float, reference: float, parameters: float = 2) -> bool:
    """Return whether a map's excess loss is small, even allowing for chance."""
    # Taking the penalty for its parameters out of the reference gives the excess that was seen.
    excess = max(loss - reference + parameters, 0)
    return (math.sqrt(excess) + _CHANCE_ALLOWANCE) ** 2 <= _CONFIRMED_SHARE * reference


def rows_to_settle(rows: int, loss: float, reference: float, least_factor: float) -> int:
    """Estimate the rows on which the map in use would be confirmed or rejected.

    They are enough to confirm it if it is right, and to decide if it is as wrong as it looks.
    They are also at least `least_factor` times the present `rows`.
    """
    loss, reference = max(loss, 1), max(min(loss, reference), 1)

    def settles(factor: float) -> bool:
        wrong, right = factor * loss, factor * reference
        decided = is_confirmed(wrong, right) or not is_as_good(wrong, right)
        return decided and is_confirmed(right, right)

    factor = max(least_factor, _GROWTH**2)
    while not settles(factor):
        factor *= _GROWTH
    return int(float(f"{rows * factor:.2g}"))
