"""A cache for work that reports progress, and so cannot use `lru_cache` as it is."""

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
from scoreviz.model.training.learners import ArrayLoss, FitOptions, TrainingRun, array_loss, fit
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

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
Work = Callable[[Key, Progress], Value]


def remembered(most: int) -> Callable[[Work[Key, Value]], Work[Key, Value]]:
    """Keeps the last few results by key alone. Work that fails or is cancelled leaves none."""

    def decorate(work: Work[Key, Value]) -> Work[Key, Value]:
        @lru_cache(maxsize=most)
        def slot(_key: Key) -> list[Value]:
            return []

        @wraps(work)
        def recalled(key: Key, progress: Progress) -> Value:
            if not (kept := slot(key)):
                kept.append(work(key, progress))
            return kept[0]

        return recalled

    return decorate


@dataclass(frozen=True)
class FitSpec:
    """It leaves out the link, the step and the plots, so a change of those refits nothing."""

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

    def sample(self) -> LabelledSample:
        return self.population.sample(self.points, self.seed, self.stream, self.outliers)

    def run(
        self, sample: LabelledSample, progress: Progress, *, keep_steps: bool = False
    ) -> TrainingRun:
        loss = array_loss(self.loss, self.weight)
        rows = sample.x, sample.positive
        return fit(self.fit_options, loss, *rows, DOMAIN, progress, keep_steps=keep_steps)

    def endless_run(self, progress: Progress) -> TrainingRun:
        """The same model on endless data: a grid of x with both labels, weighted by η."""
        grid = grid_of(self.population, DRAWN)
        x, positive = np.tile(grid.x, 2), np.repeat([True, False], len(grid.x))
        weights = np.concatenate([grid.mass * grid.eta, grid.mass * (1 - grid.eta)])
        kept = weights > 0
        used = self.fit_options.settings(self.points + len(self.outliers))
        return fit(
            replace(self.fit_options, capacity=used.capacity, penalty=used.penalty),
            array_loss(self.loss, self.weight),
            x[kept],
            positive[kept],
            DOMAIN,
            progress,
            row_weights=weights[kept],
            keep_steps=False,
        )


_HELD_OUT = 1_000_000  # a stream that no fit uses


class Snapshot(NamedTuple):
    """The model at one step. Its arrays are on the study's grid, and None without such a link."""

    step: int
    scores: Floats
    probabilities: Floats | None  # by the chosen link
    matched: Floats | None  # by the matching link
    errors: ErrorMetrics


@dataclass(frozen=True, eq=False)
class TrainingResult:
    scene: TrainScene
    pair: LossLinkPair
    sample: LabelledSample
    run: TrainingRun
    grid: QuadratureGrid  # for drawing
    compared: "TrainingResult | None" = None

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

    def errors(self, step: int | None = None) -> ErrorMetrics:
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


@remembered(12)
def _trained(task: FitSpec, progress: Progress) -> tuple[LabelledSample, TrainingRun]:
    sample = task.sample()
    return sample, task.run(sample, progress, keep_steps=True)


def pair_of(scene: TrainScene) -> LossLinkPair:
    """Slow for a new formula, and raises InputError for one that is no loss."""
    return make_pair(loss_for(scene.loss), scene.link, scene.weight, Fraction(1, 2))


def train_model(scene: TrainScene, progress: Progress) -> TrainingResult:
    """Trains the scene's model. A scene that differs only in link, step or plots refits nothing.

    Raises InputError, saying why, where the model cannot train under a loss.
    """
    own = progress.part(0, 0.5) if scene.compare else progress
    pair = pair_of(scene)
    sample, run = _trained(FitSpec.of(scene), own)
    rival = None
    for other in scene.compare:
        with located("With the compared loss"):
            rival = train_model(replace(scene, loss=other, compare=()), progress.part(0.5, 1))
    made = TrainingResult(scene, pair, sample, run, grid_of(scene.population, DRAWN), rival)
    _ = made.errors(), made.best  # worked out here, and not on the thread that draws
    return made


def held_out_scores(study: TrainingResult, points: int) -> tuple[Floats, NDArray[np.bool_]]:
    """The scores, at the step shown, of fresh points, and whether each is positive."""
    fresh = study.scene.population.sample(points, study.scene.seed, _HELD_OUT)
    return study.run.scores(fresh.x, study.step), fresh.positive
