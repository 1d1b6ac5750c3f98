"""Held-out rows with a score for each class."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreviz.model.functions import Floats

Scores = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]


class ClassRows(NamedTuple):
    """No score is NaN or +∞, every row has a finite one, and every weight is above 0."""

    scores: Scores  # (n, K). It may be a read-only memory map, and is never copied whole
    labels: Indices  # each row's true class, as a column of `scores`
    names: tuple[str, ...]  # of the classes, in the columns' order
    weights: Floats | None = None
    skipped: int = 0
    notes: tuple[str, ...] = ()
