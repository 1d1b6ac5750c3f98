"""What a calibration check finds, in the terms that two classes and many classes share."""

from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from scoreviz.core.errors import InputError, unknown_name
from scoreviz.model.calibration.counts import Bins

Status = Literal["calibrated", "miscalibrated", "cannot_tell"]
Obstacle = Literal[
    "few_rows",
    "one_class",
    "few_scores",
    "one_hot",
    "separation",
    "weak_signal",
    "no_signal",
    "reversed",
]
CauseCode = Literal[
    "overconfident",
    "underconfident",
    "half_log_odds",
    "odds",
    "slope_and_odds",
    "link",
    "saturation",
    "prior",
    "confusion",
    "sigmoid_each",
    "softmax_twice",
    "softmax_logits",
    "probabilities",
    "zeros",
]
Direction = Literal["high", "low", "overconfident", "underconfident", "mixed"]
_TEMPERATURE_CAUSES = ("overconfident", "underconfident", "half_log_odds")
_MOSTLY = 0.7  # the share of the error that must go one way to give it a direction
Z_FOR_95_PERCENT = 1.959964  # the normal quantile that leaves 2.5% above it
IN_USE = "in_use"  # the name of a map in use that is none of the usual candidates
NO_MAP = "none"  # as `using`: the scores only rank the rows


class Cause(NamedTuple):
    """What a miscalibration looks like. Other causes can leave the same mark."""

    code: CauseCode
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
    bias: float  # the mean signed error, which is above 0 if they are too high
    overconfidence: float  # the same, but above 0 if they are too extreme

    @classmethod
    def of(
        cls, mean: float, standard_error: float, largest: float, bias: float, overconfidence: float
    ) -> "ErrorEstimate":
        """Return the estimate with its interval."""
        reach = Z_FOR_95_PERCENT * standard_error
        ends = max(mean - reach, 0), min(mean + reach, 1)
        return cls._make(map(float, (mean, *ends, largest, bias, overconfidence)))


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
    penalized_log_loss: float  # the total that `rule` compares
    # The rows by the probability of a positive or, with many classes, that the likeliest is right.
    predicted: Bins  # cross-validated if the map was fitted

    @property
    def fresh_log_loss(self) -> float:
        """The log loss to expect on new rows."""
        return self.log_loss if self.out_of_fold is None else self.out_of_fold


CandidateT = TypeVar("CandidateT", bound=Candidate[Any])


@dataclass(frozen=True, eq=False, kw_only=True)
class Calibration(Generic[CandidateT]):
    """Whether the map in use is right, which map to use, and the likely cause of a fault."""

    rows: int
    effective_rows: float  # Kish's effective sample size, which is `rows` without weights
    weighted: bool
    using: str  # the map in use, as `--using` takes it
    assumed: bool  # whether that is only the default
    in_use: CandidateT | None  # None if the scores only rank the rows
    status: Status
    obstacle: Obstacle | None  # what kept the maps from being fitted or compared
    error: ErrorEstimate | None
    cause: Cause | None
    advised: str | None  # the map to use. It is the one in use if that is best left alone
    remaining_error: float | None = None  # of the advised map, if that is only a partial fix
    rows_needed: int | None  # about how many rows in all would settle a `cannot_tell`
    temperature: float | None  # the best one, whatever is advised
    candidates: dict[str, CandidateT]  # by log loss, least first
    unlisted: dict[str, CandidateT] = field(default_factory=dict)  # tried, but of no interest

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
        if self.cause and self.cause.code in _TEMPERATURE_CAUSES:
            return "overconfident" if self.cause.code == "overconfident" else "underconfident"
        if abs(error.overconfidence) >= _MOSTLY * error.mean:
            return "overconfident" if error.overconfidence > 0 else "underconfident"
        return "mixed"

    @property
    def needs_fix(self) -> bool:
        """Whether a map other than the one in use is advised."""
        return self.advised not in (None, self.in_use_name)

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
        every = self.candidates | self.unlisted
        if (name := name or self.advised) is None:
            raise InputError(f"No map can be advised. Name one of {', '.join(self.candidates)}.")
        if name not in every:
            raise unknown_name("map", name, every)
        return every[name]
