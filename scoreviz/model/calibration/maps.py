"""The maps of two classes: the link functions that only the check needs, and the named links."""

import math
from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from functools import cache

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import logit

from scoreviz.core.errors import InputError
from scoreviz.model.calibration.counts import Bins, ScoreCounts, map_blocks
from scoreviz.model.calibration.dataset import Indices
from scoreviz.model.calibration.result import IN_USE, NO_MAP
from scoreviz.model.functions import Floats
from scoreviz.model.link_choice import link_for, parse_link_choice
from scoreviz.model.links.families import Identity
from scoreviz.model.links.function import Clipped, LinkFunction, LogOddsLink, Unweighted
from scoreviz.model.links.link import EXPONENTIAL, LINEAR, LOGISTIC, PROBIT, Link
from scoreviz.model.specs import MATCHED, build_link, parse_link

MARGIN_LINKS = {
    "logistic": replace(LOGISTIC, formula="σ(t)"),
    "exponential": replace(EXPONENTIAL, formula="σ(2t)"),
    "probit": PROBIT,
    "linear": replace(LINEAR, formula="(1 + t)/2, clipped to [0, 1]"),
}
CATALOGUE = {  # the catalogue's other links, each with the settings that are tried
    "focal": [f"focal:gamma={gamma}" for gamma in (0.5, 1, 1.5, 2, 2.5, 3, 4, 5)],
    "smoothed_logistic": [f"smoothed_logistic:epsilon={e}" for e in (0.05, 0.1, 0.15, 0.2, 0.3)],
    "smooth_hinge": [f"smooth_hinge:gamma={gamma}" for gamma in (0.5, 2)],
    "dwd": [f"dwd:q={q}" for q in (0.5, 1, 2)],
    "matsushita": ["matsushita"],
    "tangent": ["tangent"],
}
NAMED = (*MARGIN_LINKS, "identity", "double_sigmoid", "log_probability", *CATALOGUE)
_READ_THROUGH_A_SIGMOID = ("focal", "smoothed_logistic")  # so their scores may be probabilities
_SIGMOID_OF_ONE = 0.7311  # rounded up, since files round their scores
_MIN_FLOOR = 1e-15  # 1 − floor must still differ from 1
_NEAREST_TO_ONE = 2e-16


@dataclass(frozen=True)
class Axis:
    """The variable z on which fitted maps are straight: the score, or a probability's logit."""

    is_logit: bool
    floor: float = 0.0  # how far an exact 0 or 1, which has no logit, is moved in
    limit: float | None = None  # the size that an infinite score is cut to

    @classmethod
    def for_scores(cls, counts: ScoreCounts) -> "Axis":
        """Choose the axis, on which a certain prediction stays beyond every other."""
        ends = np.r_[counts.scores[:2], counts.scores[-2:]]
        if np.isinf(ends).any():
            largest = np.abs(ends[np.isfinite(ends)]).max(initial=0)
            limit = max(largest * 1.001 + math.log(2), -math.log(counts.half_a_row))
            return cls(is_logit=False, limit=float(f"{limit:.4g}"))
        if not counts.in_unit or (ends[0] > 0 and ends[-1] < 1):
            return cls(is_logit=counts.in_unit)
        gaps = np.minimum(ends, 1 - ends)
        floor = max(min([counts.half_a_row, *gaps[gaps > 0] / 2]), _MIN_FLOOR)
        return cls(is_logit=True, floor=float(f"{floor:.2g}"))

    @property
    def symbol(self) -> str:
        return "logit p" if self.is_logit else "t"

    @property
    def clipping(self) -> str:
        """The clause that ends a formula in z, if certain predictions are moved."""
        if self.floor:
            return f", with p clipped to [{self.floor:g}, 1 − {self.floor:g}]"
        return f", with t clipped to ±{self.limit:g}" if self.limit else ""

    def of(self, t: Floats) -> Floats:
        """Return z at each score."""
        if self.is_logit:
            return np.asarray(logit(np.clip(t, self.floor, 1 - self.floor)))
        return np.clip(t, -self.limit, self.limit) if self.limit else t

    def close_up(self, t: Floats) -> Floats:
        """Return z at each score, with a certain prediction only just beyond the others."""
        if self.is_logit:
            inner = t[(t > 0) & (t < 1)]
            low, rest = inner.min(initial=0.5) / 2, (1 - inner.max(initial=0.5)) / 2
            return np.asarray(logit(t.clip(max(low, math.ulp(0)), 1 - max(rest, _NEAREST_TO_ONE))))
        inner = t[np.isfinite(t)]
        return t.clip(inner.min(initial=0) - math.log(2), inner.max(initial=0) + math.log(2))

    def python(self, argument: str) -> str:
        if self.floor:
            argument = f"numpy.clip({argument}, {self.floor}, 1 - {self.floor})"
        if self.limit:
            argument = f"numpy.clip({argument}, {-self.limit}, {self.limit})"
        return f"scipy.special.logit({argument})" if self.is_logit else argument


@dataclass(frozen=True)
class OnAxis(LinkFunction):
    """A link function that reads z in place of the score."""

    inner: LinkFunction
    axis: Axis

    def probability(self, t: Floats) -> Floats:
        return self.inner.probability(self.axis.of(t))

    def logs(self, t: Floats) -> tuple[Floats, Floats]:
        return self.inner.logs(self.axis.of(t))

    def python(self, argument: str) -> str:
        return self.inner.python(self.axis.python(argument))


class AsProbability(Identity):
    """Takes a score that is a probability already."""

    expression = "numpy.clip({}, 0, 1)"

    def probability(self, t: Floats) -> Floats:
        return np.clip(t, 0, 1)


@dataclass(frozen=True)
class DoubleSigmoid(LinkFunction):
    """Undoes a sigmoid that was applied to a probability."""

    expression = "numpy.clip(scipy.special.logit(numpy.clip({}, 0, 1)), 0, 1)"
    level_outside = 0.5, 1 / (1 + math.exp(-1))

    def probability(self, t: Floats) -> Floats:
        return np.asarray(logit(np.clip(t, *self.level_outside)).clip(0, 1))


@dataclass(frozen=True)
class FromLogarithm(LinkFunction):
    """Reads the score as the logarithm of a probability."""

    expression = "numpy.exp(numpy.minimum({}, 0))"

    def probability(self, t: Floats) -> Floats:
        return np.asarray(np.exp(np.minimum(t, 0)))

    def logs(self, t: Floats) -> tuple[Floats, Floats]:
        log_p = np.minimum(t, 0)
        return log_p, np.log(-np.expm1(log_p))


@dataclass(frozen=True)
class PiecewiseLinearLogit(LogOddsLink):
    """Has log-odds that are straight between knots, and level beyond the first and the last."""

    knots: tuple[float, ...]
    heights: tuple[float, ...]

    def log_odds(self, t: Floats) -> Floats:
        return np.interp(t, self.knots, self.heights)

    def python(self, argument: str) -> str:
        line = f"numpy.interp({argument}, {list(self.knots)}, {list(self.heights)})"
        return f"scipy.special.expit({line})"


@dataclass(frozen=True, eq=False)
class Isotonic(LinkFunction):
    """Is level from each `low` to its `high`, and straight between, as in scikit-learn."""

    low: Floats
    high: Floats
    positives: Floats
    negatives: Floats

    @property
    def levels(self) -> Floats:
        return self.positives / (self.positives + self.negatives)

    @property
    def corners(self) -> list[float]:
        return list(np.column_stack([self.low, self.high]).ravel().tolist())

    @property
    def squared_error(self) -> float:
        return float(self.negatives @ self.levels)

    def probability(self, t: Floats) -> Floats:
        return np.asarray(np.interp(t, self.corners, self.levels.repeat(2)))

    def python(self, argument: str) -> str:
        return f"numpy.interp({argument}, {self.corners}, numpy.repeat({self.levels.tolist()}, 2))"

    def pooled(self) -> "Isotonic":
        """Pool adjacent violators, so that the levels rise."""
        fit = isotonic_regression(self.levels, weights=self.positives + self.negatives)
        merged = self._merged(fit.blocks[:-1])
        # Rounding in the fit can leave two equal levels apart, and each step is penalized.
        return merged._merged(np.flatnonzero(np.diff(merged.levels, prepend=-1)))

    def clipped(self, low: float, high: float) -> "Isotonic":
        """Merge the steps at or beyond either end, which a clipped link cannot tell apart."""
        return self._merged(np.flatnonzero(np.diff(self.low.clip(low, high), prepend=-np.inf)))

    def _merged(self, starts: Indices) -> "Isotonic":
        ends = np.append(starts[1:], len(self.low)) - 1
        counts = (np.add.reduceat(each, starts) for each in (self.positives, self.negatives))
        return Isotonic(self.low[starts], self.high[ends], *counts)


def takes_probabilities(q: LinkFunction) -> bool:
    """Return whether a map means something only for scores in [0, 1]."""
    if isinstance(q, Clipped | Unweighted):
        return takes_probabilities(q.inner)
    return q.axis.is_logit if isinstance(q, OnAxis) else type(q) in (AsProbability, DoubleSigmoid)


def fit_isotonic(groups: Bins) -> Isotonic:
    """Fit steps to groups that are in order and not empty."""
    return Isotonic(groups.scores, *groups).pooled()


def isotonic_pieces(counts: ScoreCounts, ends: Iterable[tuple[float, float]]) -> Isotonic:
    """Fit each block on its own. Pooling the result gives the whole fit, in far less memory.

    No piece reaches across any of the `ends`, so the result can be clipped there.
    """
    search = counts.scores.searchsorted
    cuts = [int(cut) for low, high in ends for cut in (search(low, "right"), search(high))]
    pieces = map(astuple, map_blocks(fit_isotonic, counts.blocks(cuts)))
    return Isotonic(*map(np.concatenate, zip(*pieces, strict=True)))


def links_to_compare(counts: ScoreCounts, using: str | None) -> tuple[str, str, dict[str, Link]]:
    """Return `using` written in full, its name as a candidate, and the links with nothing to fit.

    Those are the link in use, if any, and the usual links that the range of the scores allows.

    Raises
    ------
    InputError
        If `using` names no link, or takes for probabilities scores that are none.
    """
    if using is None:
        using = "identity" if counts.in_unit else "logistic"
    word = using.strip().lower().replace("-", "_")
    links, (low, high) = dict(MARGIN_LINKS), counts.scores[[0, -1]]
    if counts.in_unit:
        links["identity"] = Link("Identity", "t", AsProbability())
    if low >= 0.5 and high <= _SIGMOID_OF_ONE:
        links["double_sigmoid"] = Link("Double sigmoid", "logit t", DoubleSigmoid())
    if word == "log_probability" or (high <= 0 and not counts.in_unit):
        links["log_probability"] = Link("Log-probability", "exp t", FromLogarithm())
    if word in (NO_MAP, "log_probability"):
        return word, word, links
    spec = parse_link_choice("identity" if word == "probability" else using)
    if spec.name == MATCHED:
        raise InputError("There is no loss here for a link to match. Name one, such as logistic.")
    if (text := str(spec)) in links:
        return text, text, links
    if text == "identity":
        raise InputError(
            f"These scores run from {low:g} to {high:g}, so they are not probabilities. Name the "
            "link that they are read with, such as logistic."
        )
    link = link_for(spec)
    if link.leaves_unit_interval:
        link = Link(link.title, f"{link.formula}, clipped to [0, 1]", Clipped(link.function, 0))
    return text, IN_USE, links | {IN_USE: link}


@cache
def catalogue_link(text: str) -> Link:
    """Return the link of one of the settings in CATALOGUE."""
    return build_link(parse_link(text))


def best_of_catalogue(groups: Bins, axis: Axis, floor: float) -> tuple[str, Link]:
    """Return the catalogue's other link with the least log loss when clipped at `floor`."""

    def link_of(text: str) -> Link:
        link = catalogue_link(text)
        title = link.title if text == "matsushita" else link.title.lower()
        function = link.function if axis == Axis(is_logit=False) else OnAxis(link.function, axis)
        return Link(link.title, f"the {title} link of {axis.symbol}{axis.clipping}", function)

    names = _READ_THROUGH_A_SIGMOID if axis.is_logit else CATALOGUE
    tried = [(name, link_of(text)) for name in names for text in CATALOGUE[name]]
    return min(tried, key=lambda each: groups.log_loss(each[1].probability(groups.scores), floor))
