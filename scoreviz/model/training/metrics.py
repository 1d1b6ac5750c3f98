"""Measures the errors of scores as expectations over the true distribution of x."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link
from scoreviz.model.loss_link_pair import LossLinkPair, Objective, reported_ranges
from scoreviz.model.minimizer import Optimum
from scoreviz.model.training.data import DOMAIN, Population
from scoreviz.model.training.learners.training_set import ArrayLoss

# Cells for drawing and for measuring. A jump of size d moves a mean by at most d / (2 · cells).
DRAWN, FINE = 600, 12_000
_FIRST_NODES = 33
_TOLERANCE = 2e-7  # on each interval's share of a mean, relative to the largest value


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


@lru_cache(maxsize=4096)
def optimum_at(objective: Objective, eta: float) -> Optimum:
    """Return `Objective.optimum`, cached because many grids share their values of η."""
    return objective.optimum(eta)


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
