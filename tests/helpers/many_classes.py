"""Scores of several classes whose true probabilities are known."""

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.calibration.calibrate import calibrate
from scoreviz.model.calibration.dataset import Dataset
from scoreviz.workspaces.calibration.result import check_result


def drawn(rows, classes, spread=2.0, seed=1):
    """Logits, and labels drawn from their softmax."""
    random = np.random.default_rng(seed)
    logits = random.normal(0, spread, (rows, classes))
    return logits, (logits + random.gumbel(size=logits.shape)).argmax(axis=1)


def dataset_of(scores, labels, weights=None, names=None):
    return Dataset(scores, labels, tuple(names or map(str, range(scores.shape[1]))), weights)


def judged(scores, labels, using=None, weights=None, progress=None):
    return calibrate(dataset_of(scores, labels, weights), progress or Progress(), using)


def checked(scores, labels, using=None, weights=None, names=None):
    dataset = dataset_of(scores, labels, weights, names)
    return check_result(calibrate(dataset, Progress(), using))
