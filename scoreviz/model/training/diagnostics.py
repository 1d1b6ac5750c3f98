"""Explains a trained model's errors, mostly by fitting it again on other data.

Each of these further fits is cached on its own, so that the main fit can be shown before them.
"""

from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link
from scoreviz.model.minimizer import Unique
from scoreviz.model.training.result import (
    DRAWN,
    FINE,
    TrainingResult,
    cached_fit,
    fit,
    fit_sample,
    grid_of,
    least_risk,
    limit_error,
    pair_of,
    shown_fit,
    train_model,
)
from scoreviz.model.training.scene import TrainScene
from scoreviz.model.training.training_set import TrainingSet, array_loss

SIZES = (30, 100, 300, 1000, 3000, 10_000, 30_000)  # of the learning curve's samples
_MOST_SAMPLES, _FEWEST_SAMPLES = 12, 2
_POINTS_IN_OTHERS = 60_000  # in all the other samples together
_MOST_REPEATS = 6
_POINTS_PER_SIZE = 9000  # in all the repeats of one size together
_MOST_RISK_STEPS = 200
_AT_LEVEL = 0.05  # how near t* a score counts as being there, in the loss's scale


class ErrorDecomposition(NamedTuple):
    """Three parts that add up to the chosen link's error. A part that helps is negative."""

    link: float  # the chosen link's error, less the matching link's
    capacity: float  # the matching link's error when the model is fitted to infinite data
    data: float  # the rest of the matching link's error


class Diagnosis(NamedTuple):
    """The causes of the final model's error. Each is None if the loss has no matching link."""

    split: ErrorDecomposition | None
    outlier_shift: float | None  # the mean change in probability that the outliers cause
    compared_outlier_shift: float | None  # the same under the compared loss


@cached_fit(16, "link", "compare")
def _population_scores(scene: TrainScene, progress: Progress) -> Floats:
    """Fit the model to infinite data: a grid of x with both labels, weighted by η."""
    grid = grid_of(scene.population, DRAWN)
    x, positive = np.tile(grid.x, 2), np.repeat([True, False], len(grid.x))
    weights = np.concatenate([grid.mass * grid.eta, grid.mass * (1 - grid.eta)])
    data = TrainingSet.of(array_loss(scene.loss, scene.weight), x, positive, weights)
    return fit(data, scene.settings, progress).scores(grid_of(scene.population, FINE).x)


@cached_fit(256, "link", "compare")
def _final_scores(scene: TrainScene, progress: Progress, stream: int, cells: int) -> Floats:
    """Fit a sample, and return its final scores on the grid with this many cells."""
    return fit_sample(scene, progress, stream)[1].scores(grid_of(scene.population, cells).x)


def _decompose_error(result: TrainingResult, progress: Progress) -> ErrorDecomposition | None:
    chosen, matched = result.errors.probability_error, result.errors.matched_error
    if chosen is None or matched is None or not np.isfinite(chosen - matched):
        return None
    grid = grid_of(result.scene.population, FINE)
    scores = _population_scores(result.scene, progress)
    capacity = grid.probability_error(result.pair.matching, scores)
    assert capacity is not None
    return ErrorDecomposition(chosen - matched, capacity, matched - capacity)


def _outlier_shift(result: TrainingResult | None, progress: Progress) -> float | None:
    if result is None or not result.scene.outliers or (link := result.pair.matching) is None:
        return None
    grid = grid_of(result.scene.population, FINE)
    clean = link.probability(_final_scores(replace(result.scene, outliers=()), progress, 0, FINE))
    return grid.mean(np.abs(link.probability(result.run.scores(grid.x)) - clean))


@cached_fit(8)
def diagnose(scene: TrainScene, progress: Progress) -> Diagnosis:
    """Decompose the error and measure the outliers' effect, with up to three more fits."""
    result = train_model(replace(scene, step=None), progress.part(0, 0))
    return Diagnosis(
        _decompose_error(result, progress.part(0, 1 / 3)),
        _outlier_shift(result, progress.part(1 / 3, 2 / 3)),
        _outlier_shift(result.compared, progress.part(2 / 3, 1)),
    )


def confidence(result: TrainingResult) -> tuple[float, float] | None:
    """Return the matching link's mean confidence and its accuracy, or None if there is no link."""
    if result.pair.matching is None:
        return None
    reported = result.pair.matching.probability(result.scores)
    mean_confidence = result.grid.mean(np.maximum(reported, 1 - reported))
    return mean_confidence, 1 - result.grid.error_rate(reported - 0.5)


def fits_noise(result: TrainingResult) -> bool:
    """Return whether the final training risk is below the true risk of t*."""
    return result.run.risk_at(-1) < least_risk(result.scene.population, result.pair.objective)


def only_weight_mismatches(scene: TrainScene) -> bool:
    """Return whether there is a class weight, and the link would match without it."""
    return scene.weight != 1 and pair_of(replace(scene, weight=Fraction(1))).matched


def collapse(result: TrainingResult) -> tuple[list[float], float] | None:
    """If t* takes just two values, return them and the share of the scores that are at them."""
    levels = sorted({round(best.score, 6) for best in result.best if isinstance(best, Unique)})
    if len(levels) != 2:
        return None
    distances = np.abs(result.scores[:, None] - levels).min(axis=1)
    near = distances <= _AT_LEVEL * result.pair.loss.scale
    return levels, result.grid.mean(near.astype(float))


@cached_fit(8, "link", "compare")
def other_samples(scene: TrainScene, progress: Progress) -> list[Floats]:
    """Return the model's final scores on the drawing grid for other samples of this size."""
    count = min(_MOST_SAMPLES, max(_FEWEST_SAMPLES, _POINTS_IN_OTHERS // scene.points))
    return [_final_scores(scene, progress, 1 + at, DRAWN) for at in range(count)]


class LearningCurve(NamedTuple):
    """The mean errors at each sample size. A link that does not exist gives None."""

    sizes: Floats
    chosen: Floats | None
    matched: Floats | None
    limit: float | None  # the chosen link's error at t*
    error_rates: Floats


@cached_fit(8, "points", "compare")
def learning_curve(scene: TrainScene, progress: Progress) -> LearningCurve:
    """Fit a few samples of each size. Changing the link or the scene's size refits nothing."""
    groups = []
    for size in SIZES:
        streams = range(min(_MOST_REPEATS, max(1, _POINTS_PER_SIZE // size)))
        sized = replace(scene, points=size)
        groups.append([_final_scores(sized, progress, stream, DRAWN) for stream in streams])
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
    """The training and true risks at up to 200 steps of a run. A true risk can be infinite."""

    steps: Floats
    training: Floats
    true: Floats
    least: float  # the true risk of t*


@cached_fit(8, "link", "compare")
def risks_by_step(scene: TrainScene, progress: Progress) -> RiskCurves:
    """Return the training and true risks along the scene's run."""
    _, run = shown_fit(scene, progress)
    grid, loss = grid_of(scene.population, DRAWN), array_loss(scene.loss, scene.weight)
    steps, risks = spread_steps(run.steps, _MOST_RISK_STEPS), []
    for step in steps:
        progress.check()
        risks.append((run.risk_at(step), grid.risk(loss, run.scores(grid.x, step))))
    training, true = np.transpose(risks)
    least = least_risk(scene.population, pair_of(scene).objective)
    return RiskCurves(np.array(steps, float), training, true, least)


def spread_steps(last: int, most: int) -> list[int]:
    """Return at most `most` steps from 0 to `last`, densest at the start, where most changes."""
    steps = np.linspace(0, 1, most) ** 2 * last if last >= most else range(last + 1)
    return sorted({round(step) for step in steps})
