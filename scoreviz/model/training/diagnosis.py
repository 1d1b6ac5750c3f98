"""Where a trained model's error comes from, measured by fitting it again without each cause."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.minimizer import Unique
from scoreviz.model.training.measure import FINE, grid_of
from scoreviz.model.training.memory import remembered
from scoreviz.model.training.result import TrainingResult
from scoreviz.model.training.task import Task


class Split(NamedTuple):
    """Three parts that add up to the chosen link's error. A part that helps is negative."""

    link: float  # the chosen link's error, less the matching link's
    capacity: float  # the matching link's error when the same model is fitted to endless data
    data: float  # the rest of the matching link's error


class Diagnosis(NamedTuple):
    """Of the model at the end of its run. Each is None where the loss has no link."""

    split: Split | None
    pull: float | None  # how far the outliers move the matching link's probabilities, on average
    rival_pull: float | None  # the same under the compared loss


@remembered(16)
def _on_endless_data(task: Task, progress: Progress) -> Floats:
    return task.endless_run(progress).scores(grid_of(task.population, FINE).x)


@remembered(16)
def _without_outliers(task: Task, progress: Progress) -> Floats:
    clean = replace(task, outliers=()).sample()
    return task.run(clean, progress).scores(grid_of(task.population, FINE).x)


def _split(study: TrainingResult, progress: Progress) -> Split | None:
    errors, scene = study.errors(), study.scene
    chosen, matched = errors.probability_error, errors.matched_error
    if chosen is None or matched is None or not np.isfinite(chosen - matched):
        return None
    scores = _on_endless_data(Task.of(scene), progress)
    capacity = grid_of(scene.population, FINE).probability_error(study.pair.matching, scores)
    assert capacity is not None
    return Split(chosen - matched, capacity, matched - capacity)


def _pull(study: TrainingResult | None, progress: Progress) -> float | None:
    if study is None or not study.scene.outliers or (link := study.pair.matching) is None:
        return None
    grid = grid_of(study.scene.population, FINE)
    clean = link.probability(_without_outliers(Task.of(study.scene), progress))
    return grid.mean(np.abs(link.probability(study.run.scores(grid.x)) - clean))


def diagnose(study: TrainingResult, progress: Progress) -> Diagnosis:
    """Takes one more fit, and with outliers one more for each loss."""
    return Diagnosis(
        _split(study, progress.part(0, 1 / 3)),
        _pull(study, progress.part(1 / 3, 2 / 3)),
        _pull(study.rival, progress.part(2 / 3, 1)),
    )


class Confidence(NamedTuple):
    """How often the likelier class, by the matching link, is said to be right, and is."""

    claimed: float
    earned: float


def confidence(study: TrainingResult) -> Confidence | None:
    """At the step shown. None where the loss has no link."""
    if (reported := study.at(study.step).matched) is None:
        return None
    claimed = study.grid.mean(np.maximum(reported, 1 - reported))
    return Confidence(claimed, 1 - study.grid.error_rate(reported - 0.5))


class Collapse(NamedTuple):
    levels: tuple[float, ...]  # the only values that t* takes on this data
    share: float  # of x, whose score is at one of them


def collapse(study: TrainingResult, *, within: float = 0.05) -> Collapse | None:
    """None unless t* takes just two values. `within` is relative to the loss's scale."""
    levels = sorted({round(best.score, 6) for best in study.best if isinstance(best, Unique)})
    if len(levels) != 2:
        return None
    distances = np.abs(study.at(study.step).scores[:, None] - levels).min(axis=1)
    near = distances <= within * study.pair.loss.scale
    return Collapse(tuple(levels), study.grid.mean(near.astype(float)))
