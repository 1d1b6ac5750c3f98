"""Trains a scene's model, and measures its errors as expectations over the distribution of x."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link
from scoreviz.model.loss_choice import loss_for
from scoreviz.model.loss_link_pair import LossLinkPair, Objective, make_pair, reported_ranges
from scoreviz.model.minimizer import Minimizer
from scoreviz.model.training.curves import fit_line, fit_network, fit_smooth
from scoreviz.model.training.data import DOMAIN, LabelledSample, Population
from scoreviz.model.training.piecewise import fit_bins, fit_boosting
from scoreviz.model.training.scene import FitSettings, TrainScene
from scoreviz.model.training.training_set import ArrayLoss, TrainingRun, TrainingSet, array_loss

Value = TypeVar("Value")

# Cells for drawing and for measuring. A jump of size d moves a mean by at most d / (2 · cells).
DRAWN, FINE = 600, 12_000
_FIRST_NODES = 33
_TOLERANCE = 2e-7  # on each interval's share of a mean, relative to the largest value
_HELD_OUT_STREAM = 1_000_000  # a stream that no fit uses
_FITTERS = {
    "bins": fit_bins,
    "line": fit_line,
    "smooth": fit_smooth,
    "boosting": fit_boosting,
    "network": fit_network,
}


def fit(data: TrainingSet, settings: FitSettings, progress: Progress) -> TrainingRun:
    """Minimize the mean loss plus the penalty, or raise InputError if the model cannot."""
    if settings.model != "bins" and (reason := _why_gradients_fail(data.loss)):
        raise InputError(
            f"The model '{settings.model}' learns by following the slope of the loss, and {reason}"
            ", so nothing says which way to move. The model 'bins' needs no slope."
        )
    run = _FITTERS[settings.model](data, settings, progress)
    progress.reach(1.0)
    return run


def _why_gradients_fail(given: ArrayLoss) -> str | None:
    if not given.steepness:
        return "this loss is level wherever it has a slope"
    loss = given.loss
    if not loss.convex and 0 not in loss.corners and not np.any(loss.derivatives(0.0)):
        return "this loss is level at 0, the score of an untrained model"
    return None


def fit_sample(
    scene: TrainScene, progress: Progress, stream: int = 0
) -> tuple[LabelledSample, TrainingRun]:
    """Draw one of the seed's independent samples, and fit the model to it. Stream 0 is shown."""
    sample = scene.population.sample(scene.points, scene.seed, stream, scene.outliers)
    data = TrainingSet.of(array_loss(scene.loss, scene.weight), sample.x, sample.positive)
    return sample, fit(data, scene.settings, progress)


class CachedFit(Generic[Value]):
    """Slow work on a scene, whose last `size` results are kept. Failed work is not kept.

    The work does not depend on the options `ignored`, so changing only those repeats nothing.
    """

    def __init__(self, work: Callable[..., Value], size: int, *ignored: str) -> None:
        self._work, self._ignored = work, ignored
        self._slot: Callable[..., list[Value]] = lru_cache(size)(lambda *_key: [])

    def __call__(self, scene: TrainScene, progress: Progress, *details: Hashable) -> Value:
        if not (kept := self._slot(scene.fit_key(*self._ignored), *details)):
            kept.append(self._work(scene, progress, *details))
        return kept[0]

    def if_done(self, scene: TrainScene) -> Value | None:
        """Return the result, or None if it would take work."""
        return next(iter(self._slot(scene.fit_key(*self._ignored))), None)


def cached_fit(size: int, *ignored: str) -> Callable[[Callable[..., Value]], CachedFit[Value]]:
    """Return a decorator that makes a `CachedFit` of a function of a scene and a Progress."""
    return lambda work: CachedFit(work, size, *ignored)


@dataclass(frozen=True, eq=False)
class QuadratureGrid:
    """The midpoints of equal cells of x, each with its probability and its η."""

    x: Floats
    mass: Floats  # the probability of each cell; they sum to 1
    eta: Floats

    def mean(self, values: Floats) -> float:
        """Return the expectation. A cell of probability 0 adds nothing, even if it is infinite."""
        return float(np.where(self.mass > 0, values, 0.0) @ self.mass)

    @cached_property
    def bayes_error(self) -> float:
        return self.mean(np.minimum(self.eta, 1 - self.eta))

    def error_rate(self, scores: Floats) -> float:
        """Return the error rate of the scores' signs. A score of 0 is right half the time."""
        return self.mean(0.5 + np.sign(scores) * (0.5 - self.eta))

    def probability_error(self, link: Link | None, scores: Floats) -> float | None:
        return None if link is None else self.mean(np.abs(link.probability(scores) - self.eta))

    def risk(self, loss: ArrayLoss, scores: Floats) -> float:
        """Return the expected loss, with its class weight. A term of weight 0 counts as 0."""
        shares = float(loss.weight) * self.eta, 1 - self.eta
        with np.errstate(over="ignore"):
            return sum(
                self.mean(share * np.where(share > 0, losses, 0.0))
                for share, losses in zip(shares, loss.loss.terms(scores), strict=True)
            )

    def mean_over_eta(self, function: Callable[[float], float]) -> float:
        """Return the expectation of a slow function of η, by adaptive linear interpolation."""
        occurs = self.mass > 0
        etas, cells = np.unique(self.eta[occurs], return_inverse=True)
        masses = np.bincount(cells, self.mass[occurs])
        first = np.unique(np.linspace(0, len(etas) - 1, _FIRST_NODES).astype(int)).tolist()
        known = {at: function(float(etas[at])) for at in first}
        tolerance = _TOLERANCE * max(map(abs, known.values()))
        pending, total = list(pairwise(first)), sum(known.values())
        while pending and math.isfinite(total):
            low, high = pending.pop()
            if high - low < 2:
                continue
            halfway = np.searchsorted(etas, (etas[low] + etas[high]) / 2)
            middle = int(np.clip(halfway, low + 1, high - 1))
            known[middle] = function(float(etas[middle]))
            total += known[middle]
            guess = np.interp(etas[middle], etas[[low, high]], [known[low], known[high]])
            if abs(known[middle] - guess) * masses[low:high].sum() > tolerance:
                pending += [(low, middle), (middle, high)]
        if math.isinf(total):
            return total
        nodes = sorted(known)
        return float(np.interp(etas, etas[nodes], [known[at] for at in nodes]) @ masses)


@lru_cache(maxsize=16)
def grid_of(population: Population, cells: int) -> QuadratureGrid:
    """Return the grid on which expectations over x are taken, with this many cells."""
    edges = np.linspace(*DOMAIN, cells + 1)
    x = (edges[1:] + edges[:-1]) / 2
    density = population.density(x)
    return QuadratureGrid(x, density / density.sum(), population.eta(x))


class ErrorMetrics(NamedTuple):
    """A model's expected errors. An error of probability is None if its link does not exist."""

    error_rate: float
    bayes_error: float
    excess_risk: float  # of the training loss; infinite if an infinite score can be wrong
    probability_error: float | None  # of the chosen link
    matched_error: float | None
    limit_error: float | None  # of the chosen link, at t*


optimum_at = lru_cache(maxsize=4096)(Objective.optimum)  # many grids share their values of η


@lru_cache(maxsize=16)
def _best_scores(population: Population, objective: Objective) -> tuple[Minimizer, ...]:
    etas = grid_of(population, DRAWN).eta.tolist()
    return tuple(optimum_at(objective, eta).minimizer for eta in etas)


@lru_cache(maxsize=32)
def least_risk(population: Population, objective: Objective) -> float:
    """Return the Bayes risk of the loss: the risk of the minimizer t* at every x."""
    return grid_of(population, FINE).mean_over_eta(lambda eta: optimum_at(objective, eta).risk)


@lru_cache(maxsize=32)
def limit_error(population: Population, pair: LossLinkPair) -> float | None:
    """Return the chosen link's mean error at t*. Of several minimizers, the worst counts."""
    link = pair.link
    if link is None:
        return None
    if pair.matched:
        return 0.0

    def error(eta: float) -> float:
        low, high = reported_ranges(link, [optimum_at(pair.objective, eta).minimizer])
        return float(max(high[0] - eta, eta - low[0]))

    return grid_of(population, FINE).mean_over_eta(error)


@dataclass(frozen=True)
class TrainingResult:
    """A trained model at the scene's step. `compared` is the same under the compared loss.

    Results that differ only in their step are equal, so what is cached for one serves a whole run.
    """

    scene: TrainScene = field(compare=False)
    pair: LossLinkPair
    sample: LabelledSample
    run: TrainingRun
    grid: QuadratureGrid  # for drawing
    compared: "TrainingResult | None"

    def at(self, step: int | None) -> "TrainingResult":
        """Return the result at another step, or at the last for None."""
        if step == self.scene.step:
            return self
        compared = self.compared and self.compared.at(step)
        return replace(self, scene=replace(self.scene, step=step), compared=compared)

    @property
    def step(self) -> int:
        """The step that the scene shows, or the run's last if that is earlier."""
        return self.scene.step_within(self.run.steps)

    @property
    def is_final(self) -> bool:
        return self.step == self.run.steps

    @property
    def last_step(self) -> int:
        """The last step of the run, or of the longer run if two losses are trained."""
        return max(self.run.steps, self.compared.run.steps if self.compared else 0)

    @property
    def best(self) -> tuple[Minimizer, ...]:
        """The minimizer t*(η(x)) at each point of the grid."""
        return _best_scores(self.scene.population, self.pair.objective)

    @cached_property
    def scores(self) -> Floats:
        """The model's score at each point of the grid."""
        return self.run.scores(self.grid.x, self.step)

    @cached_property
    def errors(self) -> ErrorMetrics:
        """The model's errors, to about 1e-4."""
        population, pair = self.scene.population, self.pair
        grid, loss = grid_of(population, FINE), array_loss(self.scene.loss, self.scene.weight)
        scores = self.run.scores(grid.x, self.step)
        chosen = grid.probability_error(pair.link, scores)
        return ErrorMetrics(
            grid.error_rate(scores),
            grid.bayes_error,
            max(0.0, grid.risk(loss, scores) - least_risk(population, pair.objective)),
            chosen,
            chosen if pair.matched else grid.probability_error(pair.matching, scores),
            limit_error(population, pair),
        )

    def held_out_scores(self, points: int) -> tuple[Floats, NDArray[np.bool_]]:
        """Draw fresh points, and return their scores and their labels."""
        fresh = self.scene.population.sample(points, self.scene.seed, _HELD_OUT_STREAM)
        return self.run.scores(fresh.x, self.step), fresh.positive


shown_fit = CachedFit(fit_sample, 12, "link", "compare")


def pair_of(scene: TrainScene) -> LossLinkPair:
    """Build the scene's loss and link, or raise InputError for a formula that is not a loss."""
    return make_pair(loss_for(scene.loss), scene.link, scene.weight, Fraction(1, 2))


def train_model(scene: TrainScene, progress: Progress) -> TrainingResult:
    """Train the scene's model, or raise InputError if it cannot train under the loss."""
    pair, compared = pair_of(scene), None
    sample, run = shown_fit(scene, progress.part(0, 0.5) if scene.compare else progress)
    for other in scene.compare:
        with located("With the compared loss"):
            compared = train_model(replace(scene, loss=other, compare=()), progress.part(0.5, 1))
    result = TrainingResult(scene, pair, sample, run, grid_of(scene.population, DRAWN), compared)
    _ = result.errors, result.best  # fills the caches here, off the thread that draws
    return result
