"""Where a trained model's error comes from, measured by fitting it again without each cause."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link
from scoreviz.model.loss_link_pair import Objective
from scoreviz.model.minimizer import Unique
from scoreviz.model.training.data import Population
from scoreviz.model.training.learners import ArrayLoss, TrainingRun
from scoreviz.model.training.metrics import DRAWN, FINE, grid_of, least_risk, limit_error
from scoreviz.model.training.result import FitSpec, TrainingResult, pair_of, remembered
from scoreviz.model.training.scene import TrainScene


class ErrorDecomposition(NamedTuple):
    """Three parts that add up to the chosen link's error. A part that helps is negative."""

    link: float  # the chosen link's error, less the matching link's
    capacity: float  # the matching link's error when the same model is fitted to endless data
    data: float  # the rest of the matching link's error


class Diagnosis(NamedTuple):
    """Of the model at the end of its run. Each is None where the loss has no link."""

    split: ErrorDecomposition | None
    outlier_shift: (
        float | None
    )  # how far the outliers move the matching link's probabilities, on average
    compared_outlier_shift: float | None  # the same under the compared loss


@remembered(16)
def _on_endless_data(task: FitSpec, progress: Progress) -> Floats:
    return task.endless_run(progress).scores(grid_of(task.population, FINE).x)


@remembered(16)
def _without_outliers(task: FitSpec, progress: Progress) -> Floats:
    clean = replace(task, outliers=()).sample()
    return task.run(clean, progress).scores(grid_of(task.population, FINE).x)


def _split(study: TrainingResult, progress: Progress) -> ErrorDecomposition | None:
    errors, scene = study.errors(), study.scene
    chosen, matched = errors.probability_error, errors.matched_error
    if chosen is None or matched is None or not np.isfinite(chosen - matched):
        return None
    scores = _on_endless_data(FitSpec.of(scene), progress)
    capacity = grid_of(scene.population, FINE).probability_error(study.pair.matching, scores)
    assert capacity is not None
    return ErrorDecomposition(chosen - matched, capacity, matched - capacity)


def _pull(study: TrainingResult | None, progress: Progress) -> float | None:
    if study is None or not study.scene.outliers or (link := study.pair.matching) is None:
        return None
    grid = grid_of(study.scene.population, FINE)
    clean = link.probability(_without_outliers(FitSpec.of(study.scene), progress))
    return grid.mean(np.abs(link.probability(study.run.scores(grid.x)) - clean))


def diagnose(study: TrainingResult, progress: Progress) -> Diagnosis:
    """Takes one more fit, and with outliers one more for each loss."""
    return Diagnosis(
        _split(study, progress.part(0, 1 / 3)),
        _pull(study, progress.part(1 / 3, 2 / 3)),
        _pull(study.compared, progress.part(2 / 3, 1)),
    )


class Confidence(NamedTuple):
    """How often the likelier class, by the matching link, is said to be right, and is."""

    mean_confidence: float
    accuracy: float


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


SIZES = (30, 100, 300, 1000, 3000, 10_000, 30_000)
_MOST_SAMPLES, _FEWEST_SAMPLES = 12, 2
_POINTS_IN_OTHERS = 60_000  # in all the other samples together
_MOST_REPEATS = 6
_POINTS_A_SIZE = 9000  # in all the repeats of one size together
_MOST_RISKS = 200


def _scores_of(tasks: list[FitSpec], progress: Progress) -> list[Floats]:
    """Each task's trained scores, on the grid that is drawn."""
    ends = np.cumsum([0, *(task.points for task in tasks)]) / sum(task.points for task in tasks)
    return [
        task.run(task.sample(), progress.part(*ends[at : at + 2])).scores(
            grid_of(task.population, DRAWN).x
        )
        for at, task in enumerate(tasks)
    ]


@remembered(8)
def _other_samples(task: FitSpec, progress: Progress) -> tuple[Floats, ...]:
    count = min(_MOST_SAMPLES, max(_FEWEST_SAMPLES, _POINTS_IN_OTHERS // task.points))
    return tuple(_scores_of([replace(task, stream=1 + at) for at in range(count)], progress))


def other_samples(scene: TrainScene, progress: Progress) -> tuple[Floats, ...]:
    """The final scores, on the study's grid, of the same model on other samples of this size."""
    return _other_samples(FitSpec.of(scene), progress)


class LearningCurve(NamedTuple):
    """The mean error of probability at each size, over a few samples. None without such a link."""

    sizes: Floats
    chosen: Floats | None
    matched: Floats | None
    limit: float | None  # the chosen link's error at t*
    error_rates: Floats


@remembered(8)
def _by_size(task: FitSpec, progress: Progress) -> list[tuple[int, Floats]]:
    tasks = [
        replace(task, points=size, stream=repeat)
        for size in SIZES
        for repeat in range(min(_MOST_REPEATS, max(1, _POINTS_A_SIZE // size)))
    ]
    return list(zip((each.points for each in tasks), _scores_of(tasks, progress), strict=True))


def learning_curve(scene: TrainScene, progress: Progress) -> LearningCurve:
    """A change of link or of the number of points refits nothing."""
    fits = _by_size(replace(FitSpec.of(scene), points=SIZES[0]), progress)
    groups = [[scores for points, scores in fits if points == size] for size in SIZES]
    pair, grid = pair_of(scene), grid_of(scene.population, DRAWN)

    def errors(link: Link | None) -> Floats | None:
        if link is None:
            return None
        return np.array([grid.mean(abs(link.probability(g) - grid.eta).mean(0)) for g in groups])

    return LearningCurve(
        np.array(SIZES, float),
        errors(pair.link),
        errors(pair.matching),
        limit_error(scene.population, pair),
        np.array([np.mean([grid.error_rate(scores) for scores in group]) for group in groups]),
    )


class RiskCurves(NamedTuple):
    """The mean loss along a run, at up to 200 of its steps. A true risk can be infinite."""

    steps: Floats
    training: Floats
    true: Floats
    least: float  # the true risk of t*


@remembered(8)
def _risks(
    key: tuple[TrainingRun, Population, Objective, ArrayLoss], progress: Progress
) -> RiskCurves:
    run, population, objective, loss = key
    grid, least = grid_of(population, DRAWN), least_risk(population, objective)
    if run.steps < _MOST_RISKS:
        steps = np.arange(run.steps + 1)
    else:  # closer together at the start, where the risk falls fastest
        steps = np.unique((np.linspace(0, 1, _MOST_RISKS) ** 2 * run.steps).round().astype(int))
    true = []
    for step in steps.tolist():
        progress.check()
        true.append(grid.risk(loss, run.scores(grid.x, step)))
    return RiskCurves(
        steps.astype(float), np.asarray(run.training_risks)[steps], np.array(true), least
    )


def risks_by_step(study: TrainingResult, progress: Progress) -> RiskCurves:
    return _risks((study.run, study.scene.population, study.pair.objective, study.loss), progress)
