"""Cross-validation: what each fitted map says of rows that it was not fitted to."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from scipy.special import expit

from scoreviz.model.calibration.advice.curves import fit_offset, fit_scale, fit_straight
from scoreviz.model.calibration.advice.smooth import blend, finite_axis, floor_for
from scoreviz.model.calibration.fitting.isotonic import steps_of
from scoreviz.model.calibration.fitting.shapes import Axis
from scoreviz.model.calibration.pool import Block
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link

FOLDS = 5


def out_of_fold(groups: Block, tally: Block, axis: Axis, named: Iterable[Link]) -> dict[str, Block]:
    """By the name of each fitted map, the rows with their probabilities in place of scores.

    Args:
        groups: The rows, by weight.
        tally: The same groups, by number of rows.
        axis: What the lines are straight on.
        named: The links that are part of the smooth map.
    """
    z, smooth_z = axis.of(groups.scores), finite_axis(groups.scores, axis)
    links = [link.probability(groups.scores) for link in named]
    floor, random = floor_for(groups.rows.sum()), np.random.default_rng(0)
    positives = groups.positives * _shares(tally.positives, random)
    negatives = groups.negatives * _shares(tally.negatives, random)
    said = defaultdict(list)
    for fold in range(FOLDS):
        rest = Block(groups.scores, *(np.delete(c, fold, 0).sum(0) for c in (positives, negatives)))
        steps = steps_of(Block(*(column[rest.rows > 0] for column in rest)))
        said["isotonic"].append(steps.probability(groups.scores))
        said["smooth"].append(blend(rest, smooth_z, axis, links))
        for name, fit in (
            ("offset", fit_offset),
            ("temperature", fit_scale),
            ("platt", fit_straight),
        ):
            said[name].append(expit(fit(z, rest).log_odds))
    counts = positives.ravel(), negatives.ravel()
    return {name: Block(np.ravel(p).clip(floor, 1 - floor), *counts) for name, p in said.items()}


def _shares(rows: Floats, random: np.random.Generator) -> Floats:
    """For each fold, its share of each group's rows, dealt at random."""
    dealt = random.multinomial(rows.astype(np.int64), np.full(FOLDS, 1 / FOLDS)).T
    alone = np.flatnonzero(rows == 1)  # dealt in turn, so that a rare class reaches every fold
    dealt[:, alone] = random.permutation(len(alone)) % FOLDS == np.arange(FOLDS)[:, None]
    return np.asarray(dealt / np.maximum(rows, 1))
