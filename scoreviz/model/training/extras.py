"""What takes further fits. Each is cached apart, so that the main fit can be shown first."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link
from scoreviz.model.loss_link_pair import Objective
from scoreviz.model.training.data import Population
from scoreviz.model.training.learners import ArrayLoss, Run
from scoreviz.model.training.measure import DRAWN, grid_of, least_risk, limit_error
from scoreviz.model.training.memory import remembered
from scoreviz.model.training.result import TrainingResult, pair_of
from scoreviz.model.training.scene import TrainScene
from scoreviz.model.training.task import Task

SIZES = (30, 100, 300, 1000, 3000, 10_000, 30_000)
_MOST_SAMPLES, _FEWEST_SAMPLES = 12, 2
_POINTS_IN_OTHERS = 60_000  # in all the other samples together
_MOST_REPEATS = 6
_POINTS_A_SIZE = 9000  # in all the repeats of one size together
_MOST_RISKS = 200


def _scores_of(tasks: list[Task], progress: Progress) -> list[Floats]:
    """Each task's trained scores, on the grid that is drawn."""
    ends = np.cumsum([0, *(task.points for task in tasks)]) / sum(task.points for task in tasks)
    return [
        task.run(task.sample(), progress.part(*ends[at : at + 2])).scores(
            grid_of(task.population, DRAWN).x
        )
        for at, task in enumerate(tasks)
    ]


@remembered(8)
def _other_samples(task: Task, progress: Progress) -> tuple[Floats, ...]:
    count = min(_MOST_SAMPLES, max(_FEWEST_SAMPLES, _POINTS_IN_OTHERS // task.points))
    return tuple(_scores_of([replace(task, stream=1 + at) for at in range(count)], progress))


def other_samples(scene: TrainScene, progress: Progress) -> tuple[Floats, ...]:
    """The final scores, on the study's grid, of the same model on other samples of this size."""
    return _other_samples(Task.of(scene), progress)


class LearningCurve(NamedTuple):
    """The mean error of probability at each size, over a few samples. None without such a link."""

    sizes: Floats
    chosen: Floats | None
    matched: Floats | None
    limit: float | None  # the chosen link's error at t*
    error_rates: Floats


@remembered(8)
def _by_size(task: Task, progress: Progress) -> list[tuple[int, Floats]]:
    tasks = [
        replace(task, points=size, stream=repeat)
        for size in SIZES
        for repeat in range(min(_MOST_REPEATS, max(1, _POINTS_A_SIZE // size)))
    ]
    return list(zip((each.points for each in tasks), _scores_of(tasks, progress), strict=True))


def learning_curve(scene: TrainScene, progress: Progress) -> LearningCurve:
    """A change of link or of the number of points refits nothing."""
    fits = _by_size(replace(Task.of(scene), points=SIZES[0]), progress)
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


class Risks(NamedTuple):
    """The mean loss along a run, at up to 200 of its steps. A true risk can be infinite."""

    steps: Floats
    training: Floats
    true: Floats
    least: float  # the true risk of t*


@remembered(8)
def _risks(key: tuple[Run, Population, Objective, ArrayLoss], progress: Progress) -> Risks:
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
    return Risks(steps.astype(float), np.asarray(run.training_risks)[steps], np.array(true), least)


def risks_by_step(study: TrainingResult, progress: Progress) -> Risks:
    return _risks((study.run, study.scene.population, study.pair.objective, study.loss), progress)
