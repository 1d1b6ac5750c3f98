"""A map from a row of K scores to K probabilities: softmax(reading / temperature + offsets)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from scoreviz.model.calibration.dataset import Scores
from scoreviz.model.functions import Floats

RANGES = {
    "logits": (-math.inf, math.inf),
    "probabilities": (0, 1),
    "percentages": (0, 100),
    "log_probabilities": (-math.inf, 0),
}
MASKED = -1e6  # a logit this low, such as −1e9, stands for −∞
_HUGE, _TINY = 1e300, 1e-300
_BELOW_ONE = 0.99999999  # nearer to 1 than any other float32
_BLOCK_CELLS = 2**16  # so that the work on a block stays in the processor's cache
_FEW_CLASSES = 32


def small_blocks(rows: int, classes: int) -> Iterator[slice]:
    """Split the rows into slices that fit in the cache."""
    step = max(_BLOCK_CELLS // classes, 1)
    return (slice(start, start + step) for start in range(0, rows, step))


def as_block(scores: Scores) -> Floats:
    """Return the scores in float64, laid out so that NumPy's inner loops are long."""
    return np.asarray(scores, float, order="F" if scores.shape[1] < _FEW_CLASSES else "C")


def before_softmax(logs: Floats) -> Floats:
    """Return the rows that add up to 1, and whose softmax has these logarithms."""
    return np.asarray(logs - logs.mean(axis=-1, keepdims=True) + 1 / logs.shape[-1])


class Reading(NamedTuple):
    """A way to turn a row of scores into logits."""

    logits: Callable[[Floats], Floats]  # gives a new array, which is finite but for NaN
    formula: str
    python: str
    alone: str = ""  # a simpler formula for its softmax
    zero: float = math.log(2 * _TINY)  # a logit at or below this stands for a probability of 0


def _finite(scores: Floats) -> Floats:
    return scores.clip(-_HUGE, _HUGE)


def _log(scores: Floats) -> Floats:
    return np.log(np.maximum(scores, _TINY))


def _log_sigmoid(scores: Floats) -> Floats:
    # This is several times quicker than SciPy's log_expit, which is not vectorized.
    return np.asarray(scores.clip(-_HUGE, 0) - np.log1p(np.exp(-np.abs(scores))))


def _logit(scores: Floats) -> Floats:
    p = scores.clip(_TINY, _BELOW_ONE)
    return np.asarray(np.log(p / (1 - p)))


def _undoing(logs: Reading, argument: str) -> Reading:
    """Return the reading that undoes a softmax whose logarithms are `logs`."""
    centred = f"(z := {logs.python}) - z.mean(axis=-1, keepdims=True) + 1 / z.shape[-1]"
    return Reading(
        lambda scores: _log(before_softmax(logs.logits(scores))),
        f"log softmax⁻¹({argument})",
        f"numpy.log(({centred}).clip({_TINY}))",
        f"{logs.formula} − mean({logs.formula}) + 1/K",
    )


_SCORE = "numpy.asarray(score, float)"
_RAW = Reading(_finite, "t", f"{_SCORE}.clip({-_HUGE}, {_HUGE})", zero=MASKED)
_LOG = Reading(_log, "log p", f"numpy.log({_SCORE}.clip({_TINY}))", "p / Σp")
READINGS = {  # saved maps hold these names, so none ever changes its meaning
    "raw": _RAW,
    "log": _LOG,
    "log_sigmoid": Reading(
        _log_sigmoid, "log σ(t)", f"scipy.special.log_expit({_RAW.python})", "σ(t) / Σσ(t)", MASKED
    ),
    "logit": Reading(
        _logit, "logit p", f"scipy.special.logit({_SCORE}.clip({_TINY}, {_BELOW_ONE}))"
    ),
    "undo_softmax": _undoing(_LOG, "p"),
    "undo_log_softmax": _undoing(_RAW, "exp t"),
}


@dataclass(frozen=True)
class ClassMap:
    """A map for more than two classes."""

    classes: tuple[str, ...]  # their names, in the order of the scores
    takes: str  # a key of RANGES
    reading: str = "raw"  # a key of READINGS
    temperature: float = 1.0
    offsets: tuple[float, ...] | None = None
    least_log: float | None = None  # what a log-probability is raised to, before anything else
    even_share: float = 2e-7  # is spread over all classes, so that none gets 0 or 1 in float32
    title: str = "Saved map"
    matrix: tuple[tuple[float, ...], ...] | None = None  # multiplies a row of log-probabilities

    def logits(self, block: Floats) -> Floats:
        """Return what goes into the softmax, with each row's largest at 0."""
        z, (matrix, offsets) = READINGS[self.reading].logits(block), self._arrays
        if self.least_log is not None:
            z = np.maximum(log_softmax(z, axis=1), self.least_log)
        if self.matrix:
            z = log_softmax(z, axis=1) @ matrix
        if self.temperature != 1:
            z /= self.temperature
        if self.offsets:
            z += offsets
        z -= z.max(axis=1, keepdims=True)
        return z

    @cached_property
    def _arrays(self) -> tuple[Floats, Floats]:
        return np.array(self.matrix or ()), np.array(self.offsets or ())

    def probabilities(self, scores: Scores) -> Floats:
        """Map scores of shape (n, K) to probabilities. A row with a NaN gives a row of NaN."""
        found = np.empty(scores.shape)
        for rows in small_blocks(*scores.shape):
            p = np.exp(self.logits(as_block(scores[rows])))
            p *= (1 - self.even_share) / p.sum(axis=1, keepdims=True)
            found[rows] = p + self.even_share / len(self.classes)
        return found

    @property
    def formula(self) -> str:
        if self.matrix:
            return "softmax(log p × matrix + offsets)"
        reading = READINGS[self.reading]
        scaled = "" if self.temperature == 1 else f" / {self.temperature:.3g}"
        changes = scaled + (" + offsets" if self.offsets else "")
        if reading.alone and not changes:
            return reading.alone
        return f"softmax({reading.formula}{changes})"

    @property
    def python(self) -> str:
        """An expression in `score`, `numpy` and `scipy.special` that gives the same numbers."""
        z = READINGS[self.reading].python
        if self.least_log is not None:
            z = f"scipy.special.log_softmax({z}, axis=-1).clip({self.least_log})"
        if self.matrix:
            z = f"scipy.special.log_softmax({z}, axis=-1) @ {list(map(list, self.matrix))}"
        if self.temperature != 1:
            z += f" / {self.temperature}"
        if self.offsets:
            z += f" + {list(self.offsets)}"
        share, count = self.even_share, len(self.classes)
        return f"scipy.special.softmax({z}, axis=-1) * (1 - {share}) + {share} / {count}"
