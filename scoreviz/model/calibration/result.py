"""What a calibration check finds, in the terms that two classes and many classes share."""

import math
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, NamedTuple, TypeVar, get_args

import numpy as np

from scoreviz.core.errors import InputError, look_up
from scoreviz.model.calibration import rule
from scoreviz.model.calibration.counts import Bins
from scoreviz.model.calibration.dataset import Dataset
from scoreviz.model.functions import Floats

Status = Literal["calibrated", "miscalibrated", "cannot_tell"]
Direction = Literal["high", "low", "overconfident", "underconfident", "mixed"]
ObstacleToFitting = Literal["few_rows", "one_class", "few_scores", "one_hot", "separation"]
ObstacleToAdvice = Literal["weak_signal", "no_signal", "reversed"]
TemperatureCause = Literal["overconfident", "underconfident", "half_log_odds"]
ReadingCause = Literal["link", "sigmoid_each", "softmax_twice", "softmax_logits", "probabilities"]
OtherCause = Literal["odds", "slope_and_odds", "prior", "confusion", "saturation", "zeros"]

IN_USE = "in_use"  # the name of a map in use that is none of the usual candidates
NO_MAP = "none"  # as `using`: the scores only rank the rows
Z_FOR_95_PERCENT = 1.959964  # the normal quantile that leaves 2.5% above it
_MOSTLY = 0.7  # the share of the error that must go one way to give it a direction


class Cause(NamedTuple):
    """What a miscalibration looks like. Other causes can leave the same mark."""

    code: TemperatureCause | ReadingCause | OtherCause
    temperature: float | None = None  # what the log-odds in use should be divided by
    odds: float | None = None  # how many times too large the odds are
    link: str | None = None  # the candidate that the scores behave like, or that fits as well
    share: float | None = None  # of the rows that are saturated
    map: str | None = None  # with many classes, the candidate that shows the cause
    temperature_fits_too: bool = False  # where the cause is another link or reading
    classes: tuple[int, int] | None = None  # the most and least favoured, whose `odds` are off


class ErrorEstimate(NamedTuple):
    """How far the probabilities in use are from the best estimate of the true ones."""

    mean: float
    low: float  # `low` and `high` bound a 95% interval for the mean
    high: float
    largest: float
    bias: float = 0  # the mean signed error, which is above 0 if they are too high
    overconfidence: float = 0  # the same, but above 0 if they are too extreme

    @classmethod
    def of(
        cls, errors: Floats, truth: Floats, weights: Floats, rows: float, design_effect: float
    ) -> "ErrorEstimate":
        """Average the errors of probabilities whose true values are `truth`.

        The mean is a signed sum of the labels, so it varies as their mean does in this many `rows`.
        """
        mean, variance = np.average([errors, truth * (1 - truth)], axis=1, weights=weights).tolist()
        reach = Z_FOR_95_PERCENT * math.sqrt((variance + 1 / rows) * design_effect / rows)
        return cls(mean, max(mean - reach, 0.0), min(mean + reach, 1.0), float(errors.max()))


MapT = TypeVar("MapT")


@dataclass(frozen=True, eq=False, kw_only=True)
class Candidate(Generic[MapT]):
    """A map, with its mean losses on the rows."""

    name: str
    map: MapT
    log_loss: float  # on all rows, which flatters a map that was fitted to them
    out_of_fold: float | None = None  # the cross-validated log loss, if the map was fitted
    brier: float
    ece: float  # the expected calibration error, cross-validated if the map was fitted
    contradicted: int = 0  # the rows whose label it gives a probability of 0
    penalized_log_loss: float  # the total that the rule compares
    # The rows by the probability of a positive or, with many classes, that the likeliest is right.
    predicted: Bins  # cross-validated if the map was fitted

    @property
    def fresh_log_loss(self) -> float:
        """The log loss to expect on new rows."""
        return self.log_loss if self.out_of_fold is None else self.out_of_fold


CandidateT = TypeVar("CandidateT", bound=Candidate[Any])


class Calibration(Generic[CandidateT]):
    """Whether the map in use is right, which map to use, and the likely cause of a fault.

    A subclass works these out as it is made, and nothing changes them afterwards.
    """

    effective_rows: float  # Kish's effective sample size, which is `rows` without weights
    using: str  # the map in use, as `--using` takes it
    in_use: CandidateT | None  # None if the scores only rank the rows
    candidates: dict[str, CandidateT]  # by log loss, least first
    status: Status = "cannot_tell"
    obstacle: ObstacleToFitting | ObstacleToAdvice | None = None
    error: ErrorEstimate | None = None
    cause: Cause | None = None
    advised: str | None = None  # the map to use. It is the one in use if that is best left alone
    remaining_error: float | None = None  # of the advised map, if that is only a partial fix
    rows_needed: int | None = None  # about how many rows in all would settle a `cannot_tell`
    temperature: float | None = None  # the best one, whatever is advised

    def __init__(self, dataset: Dataset, using: str | None) -> None:
        self.rows, self.assumed = len(dataset.y), using is None
        self.weighted = dataset.weights is not None and bool(np.ptp(dataset.weights))
        self.unlisted: dict[str, CandidateT] = {}  # tried, but of no interest
        # Its names and notes are kept without its rows, so that a result is small.
        scores, y = dataset.scores[:0].copy(), dataset.y[:0].copy()
        self.dataset = replace(dataset, scores=scores, y=y, weights=None)

    def _judge(self, loss: float, reference: float, confirmed: bool, least_factor: float) -> None:
        """Reject the map in use, confirm it, or say how many rows would do one or the other."""
        if not rule.is_as_good(loss, reference):
            self.status = "miscalibrated"
        elif confirmed and not self.obstacle:
            self.status = "calibrated"
        elif self.more_rows_would_help:
            self.rows_needed = rule.rows_to_settle(self.rows, loss, reference, least_factor)

    @property
    def more_rows_would_help(self) -> bool:
        """Whether there is no obstacle that more rows would leave in place."""
        return self.obstacle in (None, "few_rows", "weak_signal")

    @property
    def in_use_name(self) -> str | None:
        return self.in_use.name if self.in_use else None

    @property
    def direction(self) -> Direction | None:
        """Which way the probabilities in use err, if they were rejected."""
        if self.status != "miscalibrated" or (error := self.error) is None:
            return None
        if abs(error.bias) >= max(_MOSTLY * error.mean, abs(error.overconfidence)):
            return "high" if error.bias > 0 else "low"
        if self.cause and self.cause.code in get_args(TemperatureCause):
            return "overconfident" if self.cause.code == "overconfident" else "underconfident"
        if abs(error.overconfidence) >= _MOSTLY * error.mean:
            return "overconfident" if error.overconfidence > 0 else "underconfident"
        return "mixed"

    @property
    def needs_fix(self) -> bool:
        """Whether a map other than the one in use is advised."""
        return self.advised not in (None, self.in_use_name)

    @property
    def fix(self) -> str | None:
        """The name of the advised map, if it replaces one that was rejected."""
        return self.advised if self.needs_fix and self.status == "miscalibrated" else None

    @property
    def first_choice(self) -> str:
        """The name of the map to show first: the advised one, that in use, or else the best."""
        return self.advised or self.in_use_name or next(iter(self.candidates))

    @property
    def now(self) -> CandidateT:
        """The map in use or, if there is none, the first choice."""
        return self.in_use or self.candidate(self.first_choice)

    def candidate(self, name: str | None = None) -> CandidateT:
        """Return the named candidate, or else the advised one.

        Raises
        ------
        InputError
            If there is no such candidate.
        """
        if (name := name or self.advised) is None:
            raise InputError(f"No map can be advised. Name one of {', '.join(self.candidates)}.")
        return look_up("map", name, self.candidates | self.unlisted)
