"""A scene, trained: its sample, the theory's answer, the run, and its errors at any step."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreviz.core.documents import located
from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.loss_link_pair import LossLinkPair, Objective, make_pair
from scoreviz.model.losses.choice import loss_for
from scoreviz.model.minimizer import Minimizer
from scoreviz.model.training.data import Population, Sample
from scoreviz.model.training.learners import ArrayLoss, Run, array_loss
from scoreviz.model.training.measure import (
    DRAWN,
    FINE,
    Errors,
    Grid,
    grid_of,
    least_risk,
    limit_error,
    optimum_at,
)
from scoreviz.model.training.memory import remembered
from scoreviz.model.training.scene import TrainScene
from scoreviz.model.training.task import Task

_HELD_OUT = 1_000_000  # a stream that no fit uses


class Snapshot(NamedTuple):
    """The model at one step. Its arrays are on the study's grid, and None without such a link."""

    step: int
    scores: Floats
    probabilities: Floats | None  # by the chosen link
    matched: Floats | None  # by the matching link
    errors: Errors


@dataclass(frozen=True, eq=False)
class TrainingResult:
    scene: TrainScene
    pair: LossLinkPair
    sample: Sample
    run: Run
    grid: Grid  # for drawing
    rival: "TrainingResult | None" = (
        None  # the compared loss on the same sample, with the same link chosen
    )

    @property
    def best(self) -> tuple[Minimizer, ...]:
        """t*(η(x)) on the grid."""
        return _best_scores(self.scene.population, self.pair.objective)

    @property
    def loss(self) -> ArrayLoss:
        return array_loss(self.scene.loss, self.scene.weight)

    @property
    def least_risk(self) -> float:
        """The true risk of t*."""
        return least_risk(self.scene.population, self.pair.objective)

    @property
    def step(self) -> int:
        """The one that the scene shows."""
        return self._within(self.scene.step)

    def _within(self, step: int | None) -> int:
        return self.run.steps if step is None else min(step, self.run.steps)

    def errors(self, step: int | None = None) -> Errors:
        """To about 1e-4. A step of None, or past the end, is the last."""
        return _fine_errors(
            self.scene.population, self.pair, self.loss, self.run, self._within(step)
        )

    def at(self, step: int | None = None) -> Snapshot:
        """The model after this step, with its curves on `grid`."""
        step = self._within(step)
        scores = self.run.scores(self.grid.x, step)
        links = self.pair.link, self.pair.matching
        chosen, matched = (None if link is None else link.probability(scores) for link in links)
        return Snapshot(step, scores, chosen, matched, self.errors(step))


@lru_cache(maxsize=8)
def _fine_errors(
    population: Population, pair: LossLinkPair, loss: ArrayLoss, run: Run, step: int
) -> Errors:
    grid = grid_of(population, FINE)
    scores = run.scores(grid.x, step)
    chosen = grid.probability_error(pair.link, scores)
    return Errors(
        grid.error_rate(scores),
        grid.bayes_error,
        max(0.0, grid.risk(loss, scores) - least_risk(population, pair.objective)),
        chosen,
        chosen if pair.matched else grid.probability_error(pair.matching, scores),
        limit_error(population, pair),
    )


@lru_cache(maxsize=16)
def _best_scores(population: Population, objective: Objective) -> tuple[Minimizer, ...]:
    etas = grid_of(population, DRAWN).eta.tolist()
    return tuple(optimum_at(objective, eta).minimizer for eta in etas)


@remembered(12)
def _trained(task: Task, progress: Progress) -> tuple[Sample, Run]:
    sample = task.sample()
    return sample, task.run(sample, progress, keep_steps=True)


def pair_of(scene: TrainScene) -> LossLinkPair:
    """Slow for a new formula, and raises InputError for one that is no loss."""
    return make_pair(loss_for(scene.loss), scene.link, scene.weight, Fraction(1, 2))


def study(scene: TrainScene, progress: Progress) -> TrainingResult:
    """Trains the scene's model. A scene that differs only in link, step or plots refits nothing.

    Raises InputError, saying why, where the model cannot train under a loss.
    """
    own = progress.part(0, 0.5) if scene.compare else progress
    pair = pair_of(scene)
    sample, run = _trained(Task.of(scene), own)
    rival = None
    for other in scene.compare:
        with located("With the compared loss"):
            rival = study(replace(scene, loss=other, compare=()), progress.part(0.5, 1))
    made = TrainingResult(scene, pair, sample, run, grid_of(scene.population, DRAWN), rival)
    _ = made.errors(), made.best  # worked out here, and not on the thread that draws
    return made


def held_out(study: TrainingResult, points: int) -> tuple[Floats, NDArray[np.bool_]]:
    """The scores, at the step shown, of fresh points, and whether each is positive."""
    fresh = study.scene.population.sample(points, study.scene.seed, _HELD_OUT)
    return study.run.scores(fresh.x, study.step), fresh.positive
