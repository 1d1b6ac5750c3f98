"""Which decisions at a threshold change when another map replaces the one in use."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from scoreviz.core.errors import InputError
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.links.link import Link

_BEYOND_CHANCE = 2.576  # standard errors: a two-sided test at 1%
_NEAR = np.array([-0.5, 0.5])  # the log-odds around the threshold whose rows show the cut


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
    surplus = _surplus_near(threshold, band, now, result)
    off = bool(surplus * np.sign(will - was) > _BEYOND_CHANCE)
    cuts = _cut(now, threshold), cut_fixed
    return Decisions(threshold, other.name, *cuts, band, will - stay, was - stay, off)


def _cut(link: Link, threshold: float) -> float | None:
    score = float(link.score(threshold))
    return score if np.isfinite(score) else None


def _surplus_near(
    threshold: float, band: tuple[float, float], link: Link, result: BinaryCalibration
) -> float:
    """Return the positives near the cut less those that the link expects, in standard errors."""
    p, ends = link.probability(result.groups.scores), expit(logit(threshold) + _NEAR)
    near = (min(band[0], ends[0]) <= p) & (p <= max(band[1], ends[1]))
    expected = (result.groups.rows * p)[near]
    variance = (expected @ (1 - p[near]) + 1) * result.counts.design_effect
    return float((result.groups.positives[near].sum() - expected.sum()) / np.sqrt(variance))
