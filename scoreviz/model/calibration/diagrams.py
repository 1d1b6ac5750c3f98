"""The numbers behind the check's plots: observed frequencies, and decisions that change."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from scoreviz.core.errors import InputError
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.counts import Bins
from scoreviz.model.calibration.multiclass import ClassCandidate, MulticlassCalibration
from scoreviz.model.calibration.result import Z_FOR_95_PERCENT
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link

_BINS = 10
_MIN_ROWS_IN_A_BIN = 15
_SCORES_FOR_HISTOGRAM = 30_000
_CORNER, _CROWDED_SHARE, _RARE_SHARE = 0.03, 0.7, 0.05
_LARGEST_EDGE, _TINY = 1e-4, 1e-15
_BEYOND_CHANCE = 2.576  # standard errors: a two-sided test at 1%
_NEAR = np.array([-0.5, 0.5])  # the log-odds around the threshold whose rows show the cut


class Estimate(NamedTuple):
    x: Floats
    value: Floats
    low: Floats
    high: Floats


class Excess(NamedTuple):
    """For each class, what is reported less what is seen. It is NaN where nothing is seen."""

    value: Floats
    low: Floats
    high: Floats
    variance: Floats  # of the number of rows that the class is off by, were the map right
    rows: Floats | float  # that each value is a mean of

    def worst(self, count: int) -> list[int]:
        """Return the classes that chance explains least. A row is added, lest one mishap lead."""
        order = np.argsort(-abs(self.value) * self.rows / np.sqrt(self.variance + 1), kind="stable")
        return [int(k) for k in order if not np.isnan(self.value[k])][:count]


def wants_log_odds(result: BinaryCalibration | MulticlassCalibration) -> bool:
    """Return whether plain axes would hide the rows, because of confidence or a rare class."""
    p, positives, negatives = groups = result.now.predicted
    rarer = min(positives.sum(), negatives.sum()) / groups.rows.sum()
    if isinstance(result, BinaryCalibration) and rarer < _RARE_SHARE:
        return True
    in_corners = np.average(np.minimum(p, 1 - p) < _CORNER, weights=groups.rows)
    return bool(rarer and in_corners > _CROWDED_SHARE)


def reliability(predicted: Bins, *, log_odds: bool = False) -> Estimate:
    """Return the share of positives against the probability that a candidate `predicted`.

    With `log_odds`, the bins are even in log-odds, and all four results are log-odds.
    """
    if not log_odds:
        return _frequencies(_binned(predicted, predicted.scores, log_odds=False))
    rows = predicted.rows.sum()
    bins = _binned(predicted, finite_log_odds(predicted.scores, rows), log_odds=True)
    return _in_log_odds(bins._replace(scores=finite_log_odds(bins.scores, rows)))


def observed_log_odds(result: BinaryCalibration) -> Estimate:
    """Return the log-odds of a positive against z: the score, or a probability's logit."""
    groups = result.groups._replace(scores=result.axis.close_up(result.groups.scores))
    return _in_log_odds(_binned(groups, groups.scores, log_odds=True))


def map_log_odds(result: BinaryCalibration, name: str, z: Floats) -> Floats:
    """Return a candidate's log-odds at each z."""
    log_p, log_rest = result.candidate(name).map.logs(expit(z) if result.axis.is_logit else z)
    return log_p - log_rest


def reported_histogram(
    result: BinaryCalibration, *, log_odds: bool = False, bins: int = 25
) -> tuple[Floats, Floats]:
    """Return the rows, by number, and the edges of bins of the probability or log-odds in use."""
    size = len(result.counts.scores)
    ends = np.unique(np.linspace(0, size - 1, min(size, _SCORES_FOR_HISTOGRAM)).round().astype(int))
    rows = np.diff(result.counts.cumulative_rows[ends], prepend=0)
    p = result.now.map.probability(result.counts.scores[ends])
    values = finite_log_odds(p, result.effective_rows) if log_odds else p
    span = (np.floor(values.min()), np.floor(values.max()) + 1) if log_odds else (0, 1)
    return np.histogram(values, bins, span, weights=rows.astype(float))


def confidence_excess(candidate: ClassCandidate) -> Excess:
    """Return confidence less accuracy, in the rows where each class is predicted."""
    with np.errstate(invalid="ignore", divide="ignore"):
        p, accuracy, low, high = _frequencies(candidate.by_prediction)
    rows = candidate.by_prediction.rows
    return Excess(p - accuracy, p - high, p - low, rows * p * (1 - p), rows)


def share_excess(result: MulticlassCalibration, candidate: ClassCandidate) -> Excess:
    """Return each class's mean probability, less its share of the rows."""
    rows, variance = result.effective_rows, candidate.count_variances
    value, half = candidate.shares - result.class_counts / rows, Z_FOR_95_PERCENT * variance**0.5
    return Excess(value, value - half / rows, value + half / rows, variance, rows)


def _frequencies(bins: Bins) -> Estimate:
    """Return the share of positives in each bin, with Wilson's interval."""
    rows, z = bins.rows, Z_FOR_95_PERCENT
    centre = (bins.positives + z * z / 2) / (rows + z * z)
    half = z * np.sqrt(bins.positives * bins.negatives / rows + z * z / 4) / (rows + z * z)
    return Estimate(bins.scores, bins.positives / rows, centre - half, centre + half)


def _in_log_odds(bins: Bins) -> Estimate:
    """Return the frequencies as log-odds. A bin of one class gets half a row of the other."""
    x, *shares = _frequencies(Bins(bins.scores, *(np.where(c > 0, c, 0.5) for c in bins[1:])))
    return Estimate(x, *(logit(each.clip(_TINY, 1 - _TINY)) for each in shares))


def finite_log_odds(p: Floats, rows: float) -> Floats:
    """Return the log-odds, with any far beyond what the rows could test moved to the edge."""
    floor = min(0.05 / rows, _LARGEST_EDGE)
    return np.asarray(logit(p.clip(floor, 1 - floor)))


def _binned(groups: Bins, places: Floats, *, log_odds: bool) -> Bins:
    """Sort the groups into even bins of `places`, each at its mean score.

    A thin bin joins the next. On log-odds axes, so does a bin that lacks a class.
    """
    edges = np.linspace(0, 1, _BINS + 1)
    if log_odds:
        ends = np.quantile(places, [0.002, 0.998], weights=groups.rows, method="inverted_cdf")
        edges = np.linspace(ends[0], ends[1], _BINS + 3)
    index = edges[1:-1].searchsorted(places)
    columns = groups.scores * groups.rows, groups.positives, groups.negatives
    fewest = min(_MIN_ROWS_IN_A_BIN, groups.rows.sum() / 4)
    bins, gathered = [], np.zeros(3)
    for totals in np.column_stack([np.bincount(index, column) for column in columns]):
        gathered = gathered + totals
        if gathered[1:].sum() >= fewest and (not log_odds or gathered[1:].min() >= 1):
            bins.append(gathered)
            gathered = np.zeros(3)
    if not bins or gathered[1:].sum() >= fewest:
        bins.append(gathered)
    else:
        bins[-1] = bins[-1] + gathered
    sums, positives, negatives = np.transpose(bins)
    return Bins(sums / (positives + negatives), positives, negatives)


class Decisions(NamedTuple):
    """A row is called positive if its probability is at least the threshold."""

    threshold: float
    against: str  # the candidate that the map in use is compared with
    cut_now: float | None  # on the raw score; None if the map never crosses the threshold
    cut_fixed: float | None
    band: tuple[float, float] | None = None  # the probabilities in use whose decisions change
    to_positive: int = 0  # rows, whatever their weights
    to_negative: int = 0
    cut_is_off: bool = False  # whether the labels near the cut show that it should move

    @property
    def changed(self) -> int:
        return self.to_positive + self.to_negative


def decisions(result: BinaryCalibration, name: str | None, threshold: float) -> Decisions:
    """Compare the map in use with the named one, or else with the advised one.

    Comparing a map with itself would show nothing, so the smooth map then takes its place.

    Raises
    ------
    InputError
        If there is no such map, or the threshold is not between 0 and 1.
    """
    if not 0 < threshold < 1:
        raise InputError(f"The threshold must be between 0 and 1, not {threshold:g}.")
    other = result.candidate(name)
    if other.name == result.in_use_name:
        other = result.candidates.get("smooth", other)
    cut_fixed = _cut(other.map, threshold)
    if result.in_use is None:
        return Decisions(threshold, other.name, None, cut_fixed)
    counts, now = result.counts, result.in_use.map
    before = counts.stretch_where(lambda score: now.probability(score) >= threshold)
    after = counts.stretch_where(lambda score: other.map.probability(score) >= threshold)
    both = slice(max(before.start, after.start), min(before.stop, after.stop))
    was, will, stay = map(counts.rows_in, (before, after, both))
    never_crossed = 0.0 if will else 1.0
    edge = never_crossed if cut_fixed is None else float(now.probability(cut_fixed))
    band = min(edge, threshold), max(edge, threshold)
    # The positives near the cut are set against those that the map in use expects there.
    p, ends = now.probability(result.groups.scores), expit(logit(threshold) + _NEAR)
    near = (min(band[0], ends[0]) <= p) & (p <= max(band[1], ends[1]))
    expected = (result.groups.rows * p)[near]
    surplus = result.groups.positives[near].sum() - expected.sum()
    standard_error = np.sqrt((expected @ (1 - p[near]) + 1) * counts.design_effect)
    off = bool(surplus * np.sign(will - was) > _BEYOND_CHANCE * standard_error)
    cuts = _cut(now, threshold), cut_fixed
    return Decisions(threshold, other.name, *cuts, band, will - stay, was - stay, off)


def _cut(link: Link, threshold: float) -> float | None:
    score = float(link.score(threshold))
    return score if np.isfinite(score) else None
