"""The numbers behind the check's plots: observed frequencies, with 95% intervals."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.class_metrics import ClassCandidate
from scoreviz.model.calibration.counts import Bins
from scoreviz.model.calibration.multiclass import MulticlassCalibration
from scoreviz.model.calibration.result import Z_FOR_95_PERCENT
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link

_BINS = 10
_MIN_ROWS_IN_A_BIN = 15
_SCORES_FOR_HISTOGRAM = 30_000
_CORNER, _CROWDED_SHARE, _RARE_SHARE = 0.03, 0.7, 0.05
_LARGEST_EDGE, _TINY = 1e-4, 1e-15


class Estimate(NamedTuple):
    x: Floats
    value: Floats
    low: Floats
    high: Floats


class Excess(NamedTuple):
    """What is reported less what is seen. It is NaN where nothing is seen."""

    value: Floats
    low: Floats
    high: Floats


class Histogram(NamedTuple):
    edges: Floats
    rows: Floats  # in each bin, by number and not by weight


def wants_log_odds(result: BinaryCalibration | MulticlassCalibration) -> bool:
    """Return whether plain axes would hide the rows, because of confidence or a rare class."""
    if isinstance(result, BinaryCalibration):
        groups = _predicted(result, None)
        if min(result.counts.class_sizes) < _RARE_SHARE * result.counts.count:
            return True
    else:
        groups = result.candidate(result.in_use_name).by_confidence
        if not (groups.positives.any() and groups.negatives.any()):
            return False
    in_corners = np.minimum(groups.scores, 1 - groups.scores) < _CORNER
    return bool(groups.rows[in_corners].sum() > _CROWDED_SHARE * groups.rows.sum())


def binned_reliability(
    result: BinaryCalibration, name: str | None, *, log_odds: bool = False
) -> Estimate:
    """Return the share of positives against the probability that a map gives.

    Parameters
    ----------
    result : BinaryCalibration
        Holds the rows.
    name : str or None
        A candidate, which is shown out of fold if it is fitted. None is the map in use.
    log_odds : bool
        Whether the bins are even in log-odds, and all four results are log-odds.
    """
    return _reliability(result.held_out.get(name or "") or _predicted(result, name), log_odds)


def top_class_reliability(candidate: ClassCandidate, *, log_odds: bool) -> Estimate:
    """Return how often the likeliest class is right, against its probability."""
    groups = candidate.by_log_odds if log_odds else candidate.by_confidence
    return _reliability(groups.select(groups.rows > 0), log_odds)


def observed_log_odds(result: BinaryCalibration) -> Estimate:
    """Return the log-odds of a positive against z: the score, or a probability's logit."""
    groups = result.groups._replace(scores=result.axis.close_up(result.groups.scores))
    return _in_log_odds(_binned(groups, groups.scores, log_odds=True))


def map_log_odds(result: BinaryCalibration, name: str | None, z: Floats) -> Floats:
    """Return a candidate's log-odds at each z, or with None those of the map in use."""
    log_p, log_rest = _link(result, name).logs(expit(z) if result.axis.is_logit else z)
    return log_p - log_rest


def reported_histogram(
    result: BinaryCalibration, *, log_odds: bool = False, bins: int = 25
) -> Histogram:
    """Count the rows by the probability that the map in use gives them, or by its log-odds."""
    size = len(result.counts.scores)
    ends = np.unique(np.linspace(0, size - 1, min(size, _SCORES_FOR_HISTOGRAM)).round().astype(int))
    rows = np.diff(result.counts.cumulative_rows[ends], prepend=0)
    p = _link(result, None).probability(result.counts.scores[ends])
    values = on_axis(result, p, log_odds=log_odds)
    span = (np.floor(values.min()), np.floor(values.max()) + 1) if log_odds else (0, 1)
    counts, edges = np.histogram(values, bins, span, weights=rows.astype(float))
    return Histogram(edges, counts)


def on_axis(result: BinaryCalibration, p: Floats | list[float], *, log_odds: bool) -> Floats:
    """Return where these probabilities lie among the histogram's edges."""
    return _finite_log_odds(np.array(p), result.effective_rows) if log_odds else np.array(p)


def worst_predictions(result: MulticlassCalibration, count: int) -> list[int]:
    """Return the predicted classes whose confidence is furthest from their accuracy."""
    groups = result.candidate(result.in_use_name).by_prediction
    expected = groups.rows * groups.scores
    order = _by_surprise(groups.positives - expected, expected * (1 - groups.scores))
    return [k for k in order if groups.rows[k]][:count]


def worst_shares(result: MulticlassCalibration, count: int) -> list[int]:
    """Return the classes whose mean probability is furthest from their share of the rows."""
    now = result.candidate(result.in_use_name)
    errors = result.class_counts - result.effective_rows * now.shares
    return _by_surprise(errors, now.count_variances)[:count]


def confidence_excess(candidate: ClassCandidate, classes: list[int]) -> Excess:
    """Return confidence less accuracy, in the rows where each of these classes is predicted."""
    with np.errstate(invalid="ignore", divide="ignore"):
        confidence, accuracy, low, high = _frequencies(candidate.by_prediction.select(classes))
    return Excess(confidence - accuracy, confidence - high, confidence - low)


def share_excess(
    result: MulticlassCalibration, candidate: ClassCandidate, classes: list[int]
) -> Excess:
    """Return each of these classes' mean probability, less its share of the rows."""
    value = candidate.shares[classes] - result.class_counts[classes] / result.effective_rows
    half = Z_FOR_95_PERCENT * np.sqrt(candidate.count_variances[classes]) / result.effective_rows
    return Excess(value, value - half, value + half)


def _by_surprise(errors: Floats, variances: Floats) -> list[int]:
    """Order the classes, worst first. A row is added to each variance, lest one mishap lead."""
    return [int(k) for k in np.argsort(-np.abs(errors) / np.sqrt(variances + 1), kind="stable")]


def _link(result: BinaryCalibration, name: str | None) -> Link:
    if name is None and result.in_use:
        return result.in_use.map
    return result.candidate(name or result.first_choice).map


def _predicted(result: BinaryCalibration, name: str | None) -> Bins:
    return result.groups._replace(scores=_link(result, name).probability(result.groups.scores))


def _reliability(predicted: Bins, log_odds: bool) -> Estimate:
    if not log_odds:
        return _frequencies(_binned(predicted, predicted.scores, log_odds=False))
    rows = predicted.rows.sum()
    bins = _binned(predicted, _finite_log_odds(predicted.scores, rows), log_odds=True)
    return _in_log_odds(bins._replace(scores=_finite_log_odds(bins.scores, rows)))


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


def _finite_log_odds(p: Floats, rows: float) -> Floats:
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
