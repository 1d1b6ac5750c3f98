"""A map from a row of K scores to K probabilities: softmax(reading / temperature + offsets)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from scoreviz.core.console import prints_anywhere
from scoreviz.core.errors import InputError
from scoreviz.model.calibration.classes.readings import READINGS
from scoreviz.model.calibration.validation import HAIR
from scoreviz.model.functions import Floats

RANGES = {
    "logits": (-math.inf, math.inf),
    "probabilities": (0, 1),
    "percentages": (0, 100),
    "log_probabilities": (-math.inf, 0),
}
EVEN_SHARE = 2e-7  # keeps every probability off 0 and 1, in float32 too
_BLOCK_CELLS = 2**16  # so that the work on a block stays in the processor's cache
_FEW_CLASSES = 32
_PLAIN_FORMULAS = {
    "log": "p / Σp",
    "log_sigmoid": "σ(t) / Σσ(t)",
    "undo_softmax": "log p − mean(log p) + 1/K",
    "undo_log_softmax": "t − mean(t) + 1/K",
}


def blocks(rows: int, classes: int) -> Iterator[slice]:
    step = max(_BLOCK_CELLS // classes, 1)
    return (slice(start, start + step) for start in range(0, rows, step))


def as_block(scores: np.ndarray) -> Floats:
    """In float64, laid out so that NumPy's inner loops are long."""
    return np.asarray(scores, float, order="F" if scores.shape[1] < _FEW_CLASSES else "C")


def log_softmax(logits: Floats) -> Floats:
    centred = logits - logits.max(axis=1, keepdims=True)
    return np.asarray(centred - np.log(np.exp(centred).sum(axis=1, keepdims=True)))


@prints_anywhere
@dataclass(frozen=True)
class ClassMap:
    """What `scoreviz.load_map` returns for a model of more than two classes."""

    classes: tuple[str, ...]  # their names, in the order of the scores
    takes: str  # a key of RANGES
    reading: str = "raw"  # a key of READINGS
    temperature: float = 1.0
    offsets: tuple[float, ...] | None = None
    least_log: float | None = None  # what a log-probability is raised to, before the temperature
    even_share: float = EVEN_SHARE  # of the probability, which is spread over all classes alike
    title: str = "Saved map"
    columns: tuple[str, ...] = ()  # that it was fitted on

    def probabilities(self, scores: ArrayLike) -> Floats:
        """Put rows of scores through the map.

        Parameters
        ----------
        scores : array-like of shape (n, K) or (K,)
            Of the kind that the map was fitted on, in the order of `classes`. A row with a NaN
            gives a row of NaN.

        Returns
        -------
        numpy.ndarray
            Each class's probability, as float64 in the shape of `scores`.

        Raises
        ------
        InputError
            If the scores are not numbers, have the wrong number of columns, or are of another
            kind than the map is for.
        """
        given, count = _numbers(scores), len(self.classes)
        if given.shape[-1:] != (count,):
            raise InputError(
                f"This map is for {count:,} classes, so it needs {count:,} scores in each row, "
                f"but the scores have the shape {given.shape}."
            )
        rows = given.reshape(-1, count)
        found = np.empty(rows.shape)
        for part in blocks(*rows.shape):
            self._check_kind(block := as_block(rows[part]))
            found[part] = self.of_block(block)
        return found.reshape(given.shape)

    def _check_kind(self, block: Floats) -> None:
        low, high = RANGES[self.takes]
        hair = HAIR * max(high, 1) if math.isfinite(high) else 0
        for stray in block[(block < low - hair) | (block > high + hair)][:1]:
            raise InputError(
                f"This map is for {self.takes.replace('_', '-')}, which lie in [{low:g}, {high:g}]"
                f", but one score is {stray:g}. Give it the kind of score that was checked."
            )

    def logits(self, block: Floats) -> Floats:
        """What goes into the softmax, with each row's largest at 0."""
        z = READINGS[self.reading].logits(block)
        if self.least_log is not None:
            z = np.maximum(log_softmax(z), self.least_log)
        if self.temperature != 1:
            z /= self.temperature
        if self.offsets:
            z += self._offsets
        z -= z.max(axis=1, keepdims=True)
        return z

    @cached_property
    def _offsets(self) -> Floats:
        return np.array(self.offsets)

    def of_block(self, block: Floats) -> Floats:
        """`probabilities`, of scores that are known to be fit for it."""
        p = np.exp(self.logits(block))
        p *= (1 - self.even_share) / p.sum(axis=1, keepdims=True)
        p += self.even_share / len(self.classes)
        return p

    @property
    def formula(self) -> str:
        if self.temperature == 1 and not self.offsets and self.reading in _PLAIN_FORMULAS:
            return _PLAIN_FORMULAS[self.reading]
        scaled = "" if self.temperature == 1 else f" / {self.temperature:.3g}"
        shifted = " + offsets" if self.offsets else ""
        return f"softmax({READINGS[self.reading].formula}{scaled}{shifted})"

    @property
    def python(self) -> str:
        """An expression in `score`, `numpy` and `scipy.special`, with the same numbers."""
        z = READINGS[self.reading].python
        if self.least_log is not None:
            z = f"scipy.special.log_softmax({z}, axis=-1).clip({self.least_log})"
        if self.temperature != 1:
            z += f" / {self.temperature}"
        if self.offsets:
            z += f" + {list(self.offsets)}"
        share, count = self.even_share, len(self.classes)
        return f"scipy.special.softmax({z}, axis=-1) * (1 - {share}) + {share} / {count}"

    def __str__(self) -> str:
        return f"{self.title}: {self.formula}"


def _numbers(scores: ArrayLike) -> np.ndarray:
    if isinstance(scores, np.ndarray) and not np.ma.isMA(scores) and scores.dtype.kind == "f":
        return scores  # which may be too large to copy
    try:
        return np.ma.filled(np.ma.asarray(scores, float), np.nan)
    except (TypeError, ValueError, OverflowError):
        raise InputError("scores must be an array of numbers.") from None
