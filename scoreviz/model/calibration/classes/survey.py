"""What kind of scores these are, and so which maps are worth trying."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scoreviz.core.errors import InputError, quoted, unknown_name
from scoreviz.core.numbers import parse_number
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.classes.maps import as_block, blocks
from scoreviz.model.calibration.classes.readings import READINGS, before_softmax
from scoreviz.model.calibration.classes.rows import Scores
from scoreviz.model.calibration.validation import HAIR
from scoreviz.model.functions import Floats

TEMPERATURES = (math.exp(-10), math.exp(10))  # the least and the most, as in scikit-learn
_SUM_SLACK = 0.031  # probabilities to two decimals add up to 1 within this, nearly always
_STRAY_SHARE = 0.05  # of the rows, whose sum may lie further off
_UNDONE_SLACK = 0.06  # how far below 0 rounding may carry a probability, once a softmax is undone
_ALIASES = {"probability": "identity", "logistic": "sigmoid", "log_probability": "softmax"}
_USABLE = {"softmax": "raw", "identity": "log", "sigmoid": "log_sigmoid"}


class Survey(NamedTuple):
    takes: str  # a key of RANGES
    extremes: tuple[float, float]  # of the scores
    sums: tuple[float, float] | None  # the least and most, if probabilities do not add up to 1
    one_hot: bool
    undone_noise: float | None  # if a softmax can be undone: how far below 0 that then reaches

    @property
    def in_proportion(self) -> bool:
        return self.takes in ("probabilities", "percentages")

    def readings(self) -> dict[str, str]:
        """By the name of its candidate, each reading to try. The usual one is first."""
        found = {"identity": "log"} if self.in_proportion else {"softmax": "raw"}
        if self.takes == "logits":
            found["sigmoid"] = "log_sigmoid"
        elif self.sums:
            found |= {"logit": "logit", "softmax": "raw"}
        if self.undone_noise is not None:
            found["softmax_twice"] = "undo_softmax" if self.in_proportion else "undo_log_softmax"
        return found


class Using(NamedTuple):
    name: str  # of the candidate, were the temperature 1
    reading: str
    temperature: float

    def __str__(self) -> str:
        return self.name + ("" if self.temperature == 1 else f":temperature={self.temperature:g}")


def survey(scores: Scores, progress: Progress) -> Survey:
    low, high = math.inf, -math.inf
    for part in blocks(*scores.shape):
        low, high = min(low, float(scores[part].min())), max(high, float(scores[part].max()))
        progress.check()
    as_logits = Survey("logits", (low, high), None, False, None)
    if low >= -HAIR * high and 0 < high <= 100 * (1 + HAIR):
        sums = _by_row(scores, lambda block: block.sum(axis=1), progress)
        if high > 1 + HAIR:
            takes, off = "percentages", None
            if not _near_one(sums / 100):
                return as_logits
        else:
            takes = "probabilities"
            off = None if _near_one(sums) else (float(sums.min()), float(sums.max()))
        one_hot = high == 1 and all(
            np.isin(scores[at], (0, 1)).all() for at in blocks(*scores.shape)
        )
        flat = low > 0 and math.log(high / low) <= 1 + 2 * _UNDONE_SLACK and not off
        noise = _undone_noise(scores, "log", progress) if flat else None
        return Survey(takes, (low, high), off, one_hot, noise)
    if high > HAIR or not _near_one(_by_row(scores, lambda b: np.exp(b).sum(axis=1), progress)):
        return as_logits
    flat = high - low <= 1 + 2 * _UNDONE_SLACK
    noise = _undone_noise(scores, "raw", progress) if flat else None
    return Survey("log_probabilities", (low, high), None, False, noise)


def _by_row(scores: Scores, figure: Callable[[Floats], Floats], progress: Progress) -> Floats:
    found = np.empty(len(scores))
    for part in blocks(*scores.shape):
        found[part] = figure(as_block(scores[part]))
        progress.check()
    return found


def _near_one(sums: Floats) -> bool:
    return bool(np.mean(np.abs(sums - 1) > _SUM_SLACK) <= _STRAY_SHARE)


def _undone_noise(scores: Scores, reading: str, progress: Progress) -> float | None:
    logs = READINGS[reading].logits
    least = _by_row(scores, lambda block: before_softmax(logs(block)).min(axis=1), progress).min()
    return max(-float(least), 0) if least >= -_UNDONE_SLACK else None


def map_in_use(found: Survey, using: str | None) -> Using:
    """Raises InputError if `using` names no map for these scores."""
    if using is None:
        return Using(*next(iter(found.readings().items())), 1.0)
    word, colon, setting = (part.strip() for part in using.lower().partition(":"))
    word = word.replace("-", "_")
    if (name := _ALIASES.get(word, word)) not in _USABLE:
        raise unknown_name("map for more than two classes,", word, [*_USABLE, "log_probability"])
    if name == "identity" and not found.in_proportion:
        raise InputError(
            "These scores run from {:g} to {:g}, so they are not probabilities. Name the map that "
            "they are read with, such as softmax.".format(*found.extremes)
        )
    return Using(name, _USABLE[name], _temperature(name, setting) if colon else 1.0)


def _temperature(name: str, setting: str) -> float:
    typed = re.fullmatch(r"temperature\s*=(.*)", setting)
    if not typed or name == "sigmoid":
        raise InputError(
            f"The {name} map has no setting {quoted(setting)}. Try softmax:temperature=2."
        )
    temperature = parse_number(typed[1].strip(), "The temperature")
    if not TEMPERATURES[0] <= temperature <= TEMPERATURES[1]:
        raise InputError("The temperature must be from {:.2g} to {:.0f}.".format(*TEMPERATURES))
    return float(temperature)
