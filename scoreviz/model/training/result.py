"""Trains a scene's model, and holds its sample, its run and its errors at any step."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, wraps
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from scoreviz.core.documents import located
from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.loss_choice import LossChoice, loss_for
from scoreviz.model.loss_link_pair import LossLinkPair, Objective, make_pair
from scoreviz.model.minimizer import Minimizer
from scoreviz.model.training.data import DOMAIN, LabelledSample, Outlier, Population
from scoreviz.model.training.learners import FitOptions
from scoreviz.model.training.learners.fitting import fit
from scoreviz.model.training.learners.run import TrainingRun
from scoreviz.model.training.learners.training_set import ArrayLoss, array_loss
from scoreviz.model.training.metrics import (
    DRAWN,
    FINE,
    ErrorMetrics,
    QuadratureGrid,
    grid_of,
    least_risk,
    limit_error,
    optimum_at,
)
from scoreviz.model.training.scene import TrainScene

_HELD_OUT_STREAM = 1_000_000  # a stream that no fit uses

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
Job = Callable[[Key, Progress], Value]


def cached_with_progress(maxsize: int) -> Callable[[Job[Key, Value]], Job[Key, Value]]:
    """Cache like `lru_cache`, but ignore the progress argument. A failed job is not cached."""

    def decorate(job: Job[Key, Value]) -> Job[Key, Value]:
        @lru_cache(maxsize=maxsize)
        def slot(_key: Key) -> list[Value]:
            return []

        @wraps(job)
        def cached(key: Key, progress: Progress) -> Value:
            if not (kept := slot(key)):
                kept.append(job(key, progress))
            return kept[0]

        return cached

    return decorate


@dataclass(frozen=True)
class FitSpec:
    """Everything that one fit depends on, and so its cache key.

    The link, the step and the plots are left out, so that changing them refits nothing.
    """

    population: Population
    points: int
    seed: int
    outliers: tuple[Outlier, ...]
    fit_options: FitOptions
    loss: LossChoice
    weight: Fraction
    stream: int = 0  # which of the seed's independent samples; 0 is the one shown

    @classmethod
    def of(cls, scene: TrainScene) -> "FitSpec":
        sampling = scene.population, scene.points, scene.seed, scene.outliers
        return cls(*sampling, scene.fit_options, scene.loss, scene.weight)

    def fit_sample(self, progress: Progress) -> tuple[LabelledSample, TrainingRun]:
        """Draw the sample, and fit the model to it."""
        sample = self.population.sample(self.points, self.seed, self.stream, self.outliers)
        loss = array_loss(self.loss, self.weight)
        return sample, fit(self.fit_options, loss, sample.x, sample.positive, DOMAIN, progress)

    def fit_population(self, progress: Progress) -> TrainingRun:
        """Fit the model to infinite data: a grid of x with both labels, weighted by η."""
        grid = grid_of(self.population, DRAWN)
        x, positive = np.tile(grid.x, 2), np.repeat([True, False], len(grid.x))
        weights = np.concatenate([grid.mass * grid.eta, grid.mass * (1 - grid.eta)])
        used = self.fit_options.settings(self.points + len(self.outliers))
        options = replace(self.fit_options, capacity=used.capacity, penalty=used.penalty)
        loss = array_loss(self.loss, self.weight)
        return fit(options, loss, x, positive, DOMAIN, progress, row_weights=weights)


class Snapshot(NamedTuple):
    """The model at one step, on the result's grid. A link that does not exist gives None."""

    step: int
    scores: Floats
    probabilities: Floats | None  # by the chosen link
    matched: Floats | None  # by the matching link
    errors: ErrorMetrics


@dataclass(frozen=True, eq=False)
class TrainingResult:
    """A trained scene. `compared` is the result of the compared loss on the same sample."""

    scene: TrainScene
    pair: LossLinkPair
    sample: LabelledSample
    run: TrainingRun
    grid: QuadratureGrid  # for drawing
    compared: "TrainingResult | None" = None

    @property
    def best(self) -> tuple[Minimizer, ...]:
        """The minimizer t*(η(x)) at each point of the grid."""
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
        """The step that the scene shows."""
        return self._clamped_step(self.scene.step)

    def _clamped_step(self, step: int | None) -> int:
        return self.run.steps if step is None else min(step, self.run.steps)

    def errors(self, step: int | None = None) -> ErrorMetrics:
        """Return the errors after a step, to about 1e-4. The default is the last step."""
        step = self._clamped_step(step)
        return _errors_at(self.scene.population, self.pair, self.loss, self.run, step)

    def at(self, step: int | None = None) -> Snapshot:
        """Return the model after a step. The default is the last step."""
        step = self._clamped_step(step)
        scores = self.run.scores(self.grid.x, step)
        links = self.pair.link, self.pair.matching
        chosen, matched = (None if link is None else link.probability(scores) for link in links)
        return Snapshot(step, scores, chosen, matched, self.errors(step))


@lru_cache(maxsize=8)
def _errors_at(
    population: Population, pair: LossLinkPair, loss: ArrayLoss, run: TrainingRun, step: int
) -> ErrorMetrics:
    grid = grid_of(population, FINE)
    scores = run.scores(grid.x, step)
    chosen = grid.probability_error(pair.link, scores)
    return ErrorMetrics(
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


_sample_and_fit = cached_with_progress(12)(FitSpec.fit_sample)


def pair_of(scene: TrainScene) -> LossLinkPair:
    """Build the scene's loss and link, or raise InputError for a formula that is not a loss."""
    return make_pair(loss_for(scene.loss), scene.link, scene.weight, Fraction(1, 2))


def train_model(scene: TrainScene, progress: Progress) -> TrainingResult:
    """Train the scene's model, or raise InputError if it cannot train under the loss."""
    own = progress.part(0, 0.5) if scene.compare else progress
    pair = pair_of(scene)
    sample, run = _sample_and_fit(FitSpec.of(scene), own)
    compared = None
    for other in scene.compare:
        with located("With the compared loss"):
            compared = train_model(replace(scene, loss=other, compare=()), progress.part(0.5, 1))
    result = TrainingResult(scene, pair, sample, run, grid_of(scene.population, DRAWN), compared)
    _ = result.errors(), result.best  # fills the caches here, off the thread that draws
    return result


def held_out_scores(result: TrainingResult, points: int) -> tuple[Floats, NDArray[np.bool_]]:
    """Draw fresh points, and return their scores at the step shown and their labels."""
    fresh = result.scene.population.sample(points, result.scene.seed, _HELD_OUT_STREAM)
    return result.run.scores(fresh.x, result.step), fresh.positive
