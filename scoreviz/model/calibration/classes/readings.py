"""The ways to read a row of scores as logits, which a softmax then turns into probabilities."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scoreviz.model.functions import Floats

_HUGE, _TINY = 1e300, 1e-300
_BELOW_ONE = 0.99999999  # nearer to 1 than any other float32
MASKED = -1e6  # a logit this low, such as −1e9, stands for −∞
_LOG_OF_ZERO = math.log(2 * _TINY)
_SCORE = "numpy.asarray(score, float)"


class Reading(NamedTuple):
    logits: Callable[[Floats], Floats]  # a new array, which is finite but for NaN
    formula: str
    python: str
    zero: float = _LOG_OF_ZERO  # a logit at or below this stands for a probability of 0


def _finite(scores: Floats) -> Floats:
    return scores.clip(-_HUGE, _HUGE)


def _log(scores: Floats) -> Floats:
    return np.log(np.maximum(scores, _TINY))


def _log_sigmoid(scores: Floats) -> Floats:
    # Several times quicker than SciPy's log_expit, which is not vectorized.
    return np.asarray(scores.clip(-_HUGE, 0) - np.log1p(np.exp(-np.abs(scores))))


def _logit(scores: Floats) -> Floats:
    p = scores.clip(_TINY, _BELOW_ONE)
    return np.asarray(np.log(p / (1 - p)))


def before_softmax(logs: Floats) -> Floats:
    """The rows that add up to 1, and whose softmax has these logarithms."""
    return np.asarray(logs - logs.mean(axis=-1, keepdims=True) + 1 / logs.shape[-1])


def _undone(logs: str) -> str:
    centred = f"(z := {logs}) - z.mean(axis=-1, keepdims=True) + 1 / z.shape[-1]"
    return f"numpy.log(({centred}).clip({_TINY}))"


_FINITE = f"{_SCORE}.clip({-_HUGE}, {_HUGE})"
_LOG = f"numpy.log({_SCORE}.clip({_TINY}))"

# Saved maps hold these names, so none ever changes its meaning.
READINGS = {
    "raw": Reading(_finite, "t", _FINITE, MASKED),
    "log": Reading(_log, "log p", _LOG),
    "log_sigmoid": Reading(_log_sigmoid, "log σ(t)", f"scipy.special.log_expit({_FINITE})", MASKED),
    "logit": Reading(
        _logit, "logit p", f"scipy.special.logit({_SCORE}.clip({_TINY}, {_BELOW_ONE}))"
    ),
    "undo_softmax": Reading(
        lambda scores: _log(before_softmax(_log(scores))), "log softmax⁻¹(p)", _undone(_LOG)
    ),
    "undo_log_softmax": Reading(
        lambda scores: _log(before_softmax(_finite(scores))),
        "log softmax⁻¹(exp t)",
        _undone(_FINITE),
    ),
}
