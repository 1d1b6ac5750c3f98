"""Scores of several classes whose true probabilities are known."""

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.calibration.classes.rows import ClassRows
from scoreviz.model.calibration.classes.verdict import judge_classes
from scoreviz.workspaces.calibration.report.classes.result import class_check_of


def drawn(rows, classes, spread=2.0, seed=1):
    """Logits, and labels drawn from their softmax."""
    random = np.random.default_rng(seed)
    logits = random.normal(0, spread, (rows, classes))
    return logits, (logits + random.gumbel(size=logits.shape)).argmax(axis=1)


def judged(scores, labels, using=None, weights=None, names=None, progress=None):
    names = tuple(names or map(str, range(scores.shape[1])))
    return judge_classes(ClassRows(scores, labels, names, weights), progress or Progress(), using)


def checked(*arguments, **options):
    return class_check_of(judged(*arguments, **options))
