"""One fit, described by everything that it depends on."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.losses.choice import LossChoice
from scoreviz.model.training.data import Outlier, Population, Sample
from scoreviz.model.training.learners import Recipe, Run, array_loss, fit
from scoreviz.model.training.measure import DRAWN, grid_of
from scoreviz.model.training.scene import TrainScene
from scoreviz.model.training.truth import DOMAIN


@dataclass(frozen=True)
class Task:
    """It leaves out the link, the step and the plots, so a change of those refits nothing."""

    population: Population
    points: int
    seed: int
    outliers: tuple[Outlier, ...]
    recipe: Recipe
    loss: LossChoice
    weight: Fraction
    stream: int = 0  # which of the seed's independent samples; 0 is the one shown

    @classmethod
    def of(cls, scene: TrainScene) -> "Task":
        sampling = scene.population, scene.points, scene.seed, scene.outliers
        return cls(*sampling, scene.recipe, scene.loss, scene.weight)

    def sample(self) -> Sample:
        return self.population.sample(self.points, self.seed, self.stream, self.outliers)

    def run(self, sample: Sample, progress: Progress, *, keep_steps: bool = False) -> Run:
        loss = array_loss(self.loss, self.weight)
        rows = sample.x, sample.positive
        return fit(self.recipe, loss, *rows, DOMAIN, progress, keep_steps=keep_steps)

    def endless_run(self, progress: Progress) -> Run:
        """The same model on endless data: a grid of x with both labels, weighted by η."""
        grid = grid_of(self.population, DRAWN)
        x, positive = np.tile(grid.x, 2), np.repeat([True, False], len(grid.x))
        weights = np.concatenate([grid.mass * grid.eta, grid.mass * (1 - grid.eta)])
        kept = weights > 0
        used = self.recipe.settings(self.points + len(self.outliers))
        return fit(
            replace(self.recipe, capacity=used.capacity, penalty=used.penalty),
            array_loss(self.loss, self.weight),
            x[kept],
            positive[kept],
            DOMAIN,
            progress,
            row_weights=weights[kept],
            keep_steps=False,
        )
