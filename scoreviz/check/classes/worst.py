"""The classes that the map in use gets most wrong, beyond what chance would do."""

import numpy as np

from scoreviz.check.classes.verdict import ClassVerdict
from scoreviz.model.functions import Floats


def worst_predictions(verdict: ClassVerdict, count: int) -> list[int]:
    """The predicted classes whose confidence is furthest from their accuracy, worst first."""
    groups = verdict.in_use.scored.by_prediction
    surprise = _surprise(groups.positives, groups.rows, groups.scores)
    return [k for k in _largest(surprise) if groups.rows[k]][:count]


def worst_shares(verdict: ClassVerdict, count: int) -> list[int]:
    """The classes whose mean probability is furthest from their share of rows, worst first."""
    surprise = _surprise(verdict.counts, verdict.counts.sum(), verdict.in_use.scored.shares)
    return _largest(surprise)[:count]


def _surprise(seen: Floats, rows: Floats | float, chance: Floats) -> Floats:
    """In standard errors, with a row added to the variance so that one mishap does not lead."""
    return np.abs(seen - rows * chance) / np.sqrt(rows * chance * (1 - chance) + 1)


def _largest(values: Floats) -> list[int]:
    return [int(k) for k in np.argsort(-values, kind="stable")]
