"""The numbers behind the pictures: observed frequencies, with how far chance could move them."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from scoreviz.model.calibration.advice.smooth import finite_axis
from scoreviz.model.calibration.pool import Block
from scoreviz.model.calibration.verdict import Verdict
from scoreviz.model.functions import Floats

_BINS = 10
_FEWEST_IN_A_BIN = 15
_FEWEST_OF_A_CLASS = 1  # in a bin on log-odds axes
_GROUPS_FOR_HISTOGRAM = 30_000
_CORNER, _CROWDED_SHARE, _RARE_SHARE = 0.03, 0.7, 0.05
_LARGEST_EDGE, _TINY = 1e-4, 1e-15
Z_FOR_95_PERCENT = 1.959964  # the normal quantile that leaves 2.5% above it


class Estimate(NamedTuple):
    x: Floats
    value: Floats
    low: Floats
    high: Floats


def frequencies(bins: Block) -> Estimate:
    """The share of positives in each bin, with Wilson's 95% interval."""
    rows, z = bins.positives + bins.negatives, Z_FOR_95_PERCENT
    centre = (bins.positives + z * z / 2) / (rows + z * z)
    half = z * np.sqrt(bins.positives * bins.negatives / rows + z * z / 4) / (rows + z * z)
    return Estimate(bins.scores, bins.positives / rows, centre - half, centre + half)


class Histogram(NamedTuple):
    edges: Floats
    rows: Floats  # in each bin, by number and not by weight


def wants_log_odds(verdict: Verdict) -> bool:
    """Whether plain axes would hide the rows: they crowd the corners, or one class is rare."""
    groups, pool = verdict.groups, verdict.pool
    predicted = groups._replace(scores=verdict.in_use.map.probability(groups.scores))
    rarer = min(pool.positive_count, pool.negative_count) / pool.count
    return crowds_the_corners(predicted) or rarer < _RARE_SHARE


def crowds_the_corners(predicted: Block) -> bool:
    p, rows = predicted.scores, predicted.rows
    return bool(rows[np.minimum(p, 1 - p) < _CORNER].sum() > _CROWDED_SHARE * rows.sum())


def binned_reliability(verdict: Verdict, name: str | None, *, log_odds: bool = False) -> Estimate:
    """The share of positives against the probability that a map gives, with 95% intervals.

    Args:
        verdict: Holds the rows.
        name: A candidate, which is shown out of fold if it is fitted. None is the map in use.
        log_odds: Whether the bins are even in log-odds, and all four results are log-odds.
    """
    groups = verdict.groups
    if name in verdict.held_out:
        predicted = verdict.held_out[name]
    else:
        link = (verdict.in_use if name is None else verdict.candidate(name)).map
        predicted = groups._replace(scores=link.probability(groups.scores))
    return reliability_of(predicted, verdict.pool.half_a_row, log_odds=log_odds)


def reliability_of(predicted: Block, half_a_row: float, *, log_odds: bool) -> Estimate:
    """The same, of groups whose scores are probabilities. `half_a_row` is a share of all rows."""
    if not log_odds:
        return frequencies(_binned(predicted, predicted.scores, np.linspace(0, 1, _BINS + 1), 0))
    z = _finite_log_odds(predicted.scores, half_a_row)
    bins = _binned(predicted, z, _even_edges(z, predicted), _FEWEST_OF_A_CLASS)
    return _in_log_odds(bins._replace(scores=_finite_log_odds(bins.scores, half_a_row)))


def observed_log_odds(verdict: Verdict) -> Estimate:
    """The log-odds of a positive against z: the score, or its logit if it is a probability."""
    groups = verdict.groups._replace(scores=finite_axis(verdict.groups.scores, verdict.axis))
    edges = _even_edges(groups.scores, groups)
    return _in_log_odds(_binned(groups, groups.scores, edges, _FEWEST_OF_A_CLASS))


def map_log_odds(verdict: Verdict, name: str | None, z: Floats) -> Floats:
    """A candidate's log-odds at each z, or with None those of the map in use. ±∞ at 0 and 1."""
    link = (verdict.in_use if name is None else verdict.candidate(name)).map
    log_p, log_rest = link.logs(expit(z) if verdict.axis.is_logit else z)
    return log_p - log_rest


def reported_histogram(verdict: Verdict, *, log_odds: bool = False, bins: int = 25) -> Histogram:
    """The rows by the probability that the map in use gives them, or by its log-odds."""
    rows = verdict.pool.unweighted.grouped(_GROUPS_FOR_HISTOGRAM)
    p = verdict.in_use.map.probability(rows.scores)
    values = _finite_log_odds(p, verdict.pool.half_a_row) if log_odds else p
    span = (np.floor(values.min()), np.floor(values.max()) + 1) if log_odds else (0, 1)
    counts, edges = np.histogram(values, bins, span, weights=rows.rows)
    return Histogram(edges, counts)


def on_axis(verdict: Verdict, probabilities: list[float], *, log_odds: bool) -> Floats:
    """Where these probabilities lie among the histogram's edges."""
    p = np.array(probabilities)
    return _finite_log_odds(p, verdict.pool.half_a_row) if log_odds else p


def _finite_log_odds(p: Floats, half_a_row: float) -> Floats:
    """Probabilities far smaller than the rows could test are drawn at the edge."""
    floor = min(half_a_row / 10, _LARGEST_EDGE)
    return np.asarray(logit(p.clip(floor, 1 - floor)))


def _even_edges(places: Floats, rows: Block) -> Floats:
    ends = np.quantile(places, [0.002, 0.998], weights=rows.rows, method="inverted_cdf")
    return np.linspace(ends[0], ends[1], _BINS + 3)


def _binned(rows: Block, places: Floats, edges: Floats, fewest_of_a_class: float) -> Block:
    """The rows in bins of `places`, each at its mean score. A thin bin joins the next."""
    index = edges[1:-1].searchsorted(places)
    columns = rows.scores * rows.rows, rows.positives, rows.negatives
    fewest = min(_FEWEST_IN_A_BIN, rows.rows.sum() / 4)
    bins, gathered = [], np.zeros(3)
    for totals in np.column_stack([np.bincount(index, column) for column in columns]):
        gathered = gathered + totals
        if gathered[1:].sum() >= fewest and gathered[1:].min() >= fewest_of_a_class:
            bins.append(gathered)
            gathered = np.zeros(3)
    if not bins or gathered[1:].sum() >= fewest:
        bins.append(gathered)
    else:
        bins[-1] = bins[-1] + gathered
    sums, positives, negatives = np.transpose(bins)
    return Block(sums / (positives + negatives), positives, negatives)


def _in_log_odds(bins: Block) -> Estimate:
    """A bin of one class gets half a row of the other, so that its log-odds are finite."""
    positives, negatives = (np.where(c > 0, c, 0.5) for c in (bins.positives, bins.negatives))
    x, *shares = frequencies(Block(bins.scores, positives, negatives))
    return Estimate(x, *(logit(each.clip(_TINY, 1 - _TINY)) for each in shares))
