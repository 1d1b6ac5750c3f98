"""Simulated scores whose true probabilities are known, and the verdict on them."""

import numpy as np
from scipy.special import expit

from scoreviz.core.progress import Progress
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.calibrate import calibrate
from scoreviz.model.calibration.dataset import Dataset
from scoreviz.workspaces.calibration.result import check_result


def drawn(rows, seed=0, centre=0.0, spread=1.7):
    """True log-odds, and labels drawn from them."""
    random = np.random.default_rng([rows, seed])
    log_odds = random.normal(centre, spread, rows)
    return log_odds, random.random(rows) < expit(log_odds)


def dataset_of(scores, labels, weights=None):
    return Dataset(scores, labels.astype(np.uint8), ("0", "1"), weights)


def judged(scores, labels, weights=None, using=None, cross_validate=False):
    """The findings, by default without the slow figures that only the table and the plots show."""
    return BinaryCalibration(dataset_of(scores, labels, weights), Progress(), using, cross_validate)


def checked(scores, labels, weights=None, map_name=None):
    found = calibrate(dataset_of(scores, labels, weights), Progress())
    return check_result(found, map_name)


def downsampled(rows, seed=0):
    """Calibrated probabilities, with one negative in ten kept, and the weights to undo that."""
    log_odds, labels = drawn(6 * rows, seed, centre=-3.5)
    kept = labels | (np.random.default_rng(seed).random(len(labels)) < 0.1)
    return expit(log_odds[kept]), labels[kept], np.where(labels[kept], 1.0, 10.0)
