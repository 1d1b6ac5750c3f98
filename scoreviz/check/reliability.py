"""Observed frequencies, and how far chance alone would move them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression

from scoreviz.check.pool import Block
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link

_RESAMPLES = 200
_Z_FOR_95_PERCENT = 1.959964  # the normal quantile that leaves 2.5% above it


class Estimate(NamedTuple):
    x: Floats
    value: Floats
    low: Floats
    high: Floats


def frequencies(bins: Block) -> Estimate:
    """The share of positives in each bin, with Wilson's 95% interval."""
    rows, z = bins.positives + bins.negatives, _Z_FOR_95_PERCENT
    centre = (bins.positives + z * z / 2) / (rows + z * z)
    half = z * np.sqrt(bins.positives * bins.negatives / rows + z * z / 4) / (rows + z * z)
    return Estimate(bins.scores, bins.positives / rows, centre - half, centre + half)


def reliability(groups: Block, score_map: Link) -> Estimate:
    """The isotonic curve, and the band that holds 90% of such curves if the map is right."""
    predicted, place = np.unique(score_map.probability(groups.scores), return_inverse=True)
    positives = np.bincount(place, groups.positives)
    rows = positives + np.bincount(place, groups.negatives)

    def curve(counts: Floats | NDArray[np.integer]) -> Floats:
        return np.asarray(isotonic_regression(counts / rows, weights=rows).x)

    drawn = np.random.default_rng(0).binomial(rows.astype(int), predicted, (_RESAMPLES, len(rows)))
    low, high = np.quantile([curve(counts) for counts in drawn], [0.05, 0.95], axis=0)
    return Estimate(predicted, curve(positives), low, high)
