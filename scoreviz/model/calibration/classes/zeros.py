"""What to put in place of a probability of 0, which no temperature can move."""

import math
from typing import NamedTuple

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.calibration.classes.folds import Folds
from scoreviz.model.calibration.classes.maps import log_softmax
from scoreviz.model.calibration.classes.readings import MASKED, READINGS
from scoreviz.model.calibration.classes.scoring import PRIOR_ROWS
from scoreviz.model.calibration.classes.survey import Survey

_COARSEST_ROUNDING = math.log(0.006)  # just over what two decimals can hide
_LEAST_NOISE = 1e-9  # of a probability that went through a second softmax
_NOISE_TO_FLOOR = 4  # what rounding hides is mostly well under the most that it can hide


class Zeros(NamedTuple):
    contradicted: int = 0  # the rows whose label has one
    ceiling: float | None = None  # the most that their logarithm could be, if there are any
    log_frequency: float | None = None  # with which they proved to be the label

    @property
    def may_be_rounded(self) -> bool:
        return self.ceiling is not None and self.ceiling <= _COARSEST_ROUNDING

    def least_log(self, temperature: float = 1) -> float | None:
        """A logarithm that this temperature turns into their frequency, but below the ceiling."""
        if self.ceiling is None:
            return None
        wanted = 0 if self.log_frequency is None else temperature * self.log_frequency
        return round(min(wanted, self.ceiling), 4)


def find_zeros(dealt: Folds, found: Survey, reading: str, progress: Progress) -> Zeros:
    if reading.startswith("undo"):
        floor = max((found.undone_noise or 0) / _NOISE_TO_FLOOR, _LEAST_NOISE)
        return Zeros(ceiling=math.log(floor))
    read, cells, contradicted, least = READINGS[reading], 0, 0, 0.0
    if read.logits(np.array([found.extremes[0]]))[0] > read.zero:
        return Zeros()
    for rows in dealt.blocks:
        progress.check()
        logits = read.logits(dealt.block(rows))
        zero = logits <= read.zero
        cells += int(np.count_nonzero(zero))
        contradicted += int(zero[np.arange(len(rows)), dealt.labels[rows]].sum())
        least = min(least, float(log_softmax(logits).min(where=~zero, initial=0)))
    frequency = (contradicted + PRIOR_ROWS) / (cells + 1)
    return Zeros(contradicted, max(least - math.log(2), MASKED), math.log(frequency))
