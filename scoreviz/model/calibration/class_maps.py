"""Maps from a row of K scores to K probabilities: softmax(reading / temperature + offsets).

The kind of score, such as logits or percentages, decides which readings are worth trying.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from scoreviz.core.errors import InputError, look_up
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.dataset import ROUNDING, Dataset, Scores, row_blocks
from scoreviz.model.functions import Floats
from scoreviz.model.losses.catalogue import Parameter
from scoreviz.model.specs import parse_spec

RANGES = {
    "logits": (-math.inf, math.inf),
    "probabilities": (0, 1),
    "percentages": (0, 100),
    "log_probabilities": (-math.inf, 0),
}
MASKED = -1e6  # a logit this low, such as −1e9, stands for −∞
_HUGE, _TINY = 1e300, 1e-300
_BELOW_ONE = 0.99999999  # nearer to 1 than any other float32
CACHED_CELLS = 2**16  # so that the work on a block stays in the processor's cache
_FEW_CLASSES = 32
TEMPERATURES = (math.exp(-10), math.exp(10))  # the least and the most, as in scikit-learn
PRIOR_ROWS = 0.5  # Jeffreys's, so that what was never seen keeps some probability
USABLE = {"softmax": "raw", "identity": "log", "sigmoid": "log_sigmoid"}  # names of readings
_ALIASES = {"probability": "identity", "logistic": "sigmoid", "log_probability": "softmax"}
_SUM_SLACK = 0.031  # probabilities to two decimals add up to 1 within this, nearly always
_STRAY_SHARE = 0.05  # of the rows, whose sum may lie further off
_UNDONE_SLACK = 0.06  # how far below 0 rounding may carry a probability, once a softmax is undone
_COARSEST_ROUNDING = math.log(0.006)  # just over what two decimals can hide
_MIN_UNDONE = 1e-9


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
_RAW = Reading(
    lambda t: t.clip(-_HUGE, _HUGE), "t", f"{_SCORE}.clip({-_HUGE}, {_HUGE})", zero=MASKED
)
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
        for rows in row_blocks(scores, CACHED_CELLS):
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


class ScoreKind(NamedTuple):
    takes: str  # a key of RANGES
    extremes: tuple[float, float]  # of the scores
    sums: tuple[float, float] | None = None  # the least and most, if probabilities do not add up
    one_hot: bool = False
    undone_noise: float | None = None  # if a softmax can be undone, how far below 0 that reaches

    @property
    def in_proportion(self) -> bool:
        return self.takes in ("probabilities", "percentages")

    @property
    def readings(self) -> dict[str, str]:
        """Each reading to try, by the name of its candidate. The usual one is first."""
        found = {"identity": "log"} if self.in_proportion else {"softmax": "raw"}
        if self.takes == "logits":
            found["sigmoid"] = "log_sigmoid"
        elif self.sums:
            found |= {"logit": "logit", "softmax": "raw"}
        if self.undone_noise is not None:
            found["softmax_twice"] = "undo_softmax" if self.in_proportion else "undo_log_softmax"
        return found


def score_kind(scores: Scores, progress: Progress) -> ScoreKind:
    """Tell logits, probabilities, percentages and log-probabilities apart by range and sum."""

    def by_row(figure: Callable[[Floats], Floats]) -> Floats:
        found = np.empty(len(scores))
        for rows in row_blocks(scores, CACHED_CELLS):
            progress.check()
            found[rows] = figure(as_block(scores[rows]))
        return found

    def near_one(sums: Floats) -> bool:
        return bool(np.mean(np.abs(sums - 1) > _SUM_SLACK) <= _STRAY_SHARE)

    low, high = float(scores.min()), float(scores.max())
    kind, log_range = ScoreKind("logits", (low, high)), math.inf
    if low >= -ROUNDING * high and 0 < high <= 100 * (1 + ROUNDING):
        sums = by_row(lambda block: block.sum(axis=1))
        if high <= 1 + ROUNDING:
            off = None if near_one(sums) else (float(sums.min()), float(sums.max()))
            one_hot = high == 1 and not by_row(lambda block: (block % 1).sum(axis=1)).any()
            kind = ScoreKind("probabilities", (low, high), off, one_hot)
        elif near_one(sums / 100):
            kind = kind._replace(takes="percentages")
        if kind.in_proportion and low > 0 and not kind.sums:
            log_range = math.log(high / low)
    elif high <= ROUNDING and near_one(by_row(lambda block: np.exp(block).sum(axis=1))):
        kind, log_range = kind._replace(takes="log_probabilities"), high - low
    if log_range <= 1 + 2 * _UNDONE_SLACK:  # as after a softmax of numbers in [0, 1]
        logs = READINGS["log" if kind.in_proportion else "raw"].logits
        least = float(by_row(lambda block: before_softmax(logs(block)).min(axis=1)).min())
        if least >= -_UNDONE_SLACK:
            return kind._replace(undone_noise=max(-least, 0))
    return kind


def parse_using(kind: ScoreKind, using: str | None) -> tuple[str, float]:
    """Return the map in use as a key of USABLE and a temperature.

    Raises
    ------
    InputError
        If `using` names no map for these scores.
    """
    if using is None:
        return next(iter(kind.readings)), 1.0
    word = using.partition(":")[0].strip().lower().replace("-", "_")
    known = {name: name for name in USABLE} | _ALIASES
    name = look_up("map for more than two classes,", word, known)
    if name == "identity" and not kind.in_proportion:
        raise InputError(
            "These scores run from {:g} to {:g}, so they are not probabilities. Name the map that "
            "they are read with, such as softmax.".format(*kind.extremes)
        )
    settings = {} if name == "sigmoid" else {"temperature": Parameter("T", 1, *TEMPERATURES, 0.1)}
    spec = parse_spec(using, "map", {word: settings})
    return name, float(dict(spec.settings).get("temperature", 1))


class Zeros(NamedTuple):
    """The probabilities of 0 under a reading, which no temperature can move."""

    contradicted: int = 0  # the rows whose label has one
    ceiling: float | None = None  # the most that their logarithm could be, if there are any
    log_frequency: float = 0.0  # with which they proved to be the label

    @property
    def may_be_rounded(self) -> bool:
        return self.ceiling is not None and self.ceiling <= _COARSEST_ROUNDING

    def least_log(self, temperature: float = 1) -> float | None:
        """Return a logarithm below the ceiling that this temperature turns into their frequency."""
        if self.ceiling is None:
            return None
        return round(max(min(temperature * self.log_frequency, self.ceiling), MASKED), 4)


def find_zeros(dataset: Dataset, kind: ScoreKind, reading: str, progress: Progress) -> Zeros:
    """Count the probabilities of 0, among them those of the classes beside an infinite logit."""
    if reading.startswith("undo"):  # what rounding hides is mostly well under the most that it can
        return Zeros(ceiling=math.log(max((kind.undone_noise or 0) / 4, _MIN_UNDONE)))
    read, cells, contradicted, least = READINGS[reading], 0, 0, 0.0
    low, high = read.logits(np.array(kind.extremes))
    if low > read.zero and low - high > MASKED:
        return Zeros()
    for rows in row_blocks(dataset.scores, CACHED_CELLS):
        progress.check()
        logits = read.logits(as_block(dataset.scores[rows]))
        logs = log_softmax(logits, axis=1)
        zero = (logits <= read.zero) | (logs <= MASKED)
        cells += int(np.count_nonzero(zero))
        contradicted += int(zero[np.arange(len(zero)), dataset.y[rows]].sum())
        least = min(least, float(logs.min(where=~zero, initial=0)))
    return Zeros(
        contradicted, least - math.log(2), math.log((contradicted + PRIOR_ROWS) / (cells + 1))
    )
