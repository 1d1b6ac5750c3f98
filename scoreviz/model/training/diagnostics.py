"""Explains a trained model's errors, mostly by fitting it again on other data.

Each refit is cached on its own, so that the main fit can be shown before any of them is done.
"""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link
from scoreviz.model.loss_link_pair import Objective
from scoreviz.model.minimizer import Unique
from scoreviz.model.training.learners.run import TrainingRun
from scoreviz.model.training.learners.training_set import array_loss
from scoreviz.model.training.metrics import DRAWN, FINE, grid_of, least_risk, limit_error
from scoreviz.model.training.result import FitSpec, TrainingResult, cached_with_progress, pair_of
from scoreviz.model.training.scene import TrainScene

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


@cached_with_progress(16)
def _population_scores(spec: FitSpec, progress: Progress) -> Floats:
    return spec.fit_population(progress).scores(grid_of(spec.population, FINE).x)


@cached_with_progress(256)
def _final_scores(key: tuple[FitSpec, int], progress: Progress) -> Floats:
    """Fit a sample, and return its final scores on the grid with this many cells."""
    spec, cells = key
    return spec.fit_sample(progress)[1].scores(grid_of(spec.population, cells).x)


def _decompose_error(result: TrainingResult, progress: Progress) -> ErrorDecomposition | None:
    errors, scene = result.errors(), result.scene
    chosen, matched = errors.probability_error, errors.matched_error
    if chosen is None or matched is None or not np.isfinite(chosen - matched):
        return None
    scores = _population_scores(FitSpec.of(scene), progress)
    capacity = grid_of(scene.population, FINE).probability_error(result.pair.matching, scores)
    assert capacity is not None
    return ErrorDecomposition(chosen - matched, capacity, matched - capacity)


def _outlier_shift(result: TrainingResult | None, progress: Progress) -> float | None:
    if result is None or not result.scene.outliers or (link := result.pair.matching) is None:
        return None
    grid = grid_of(result.scene.population, FINE)
    without = replace(FitSpec.of(result.scene), outliers=())
    clean = link.probability(_final_scores((without, FINE), progress))
    return grid.mean(np.abs(link.probability(result.run.scores(grid.x)) - clean))


def diagnose(result: TrainingResult, progress: Progress) -> Diagnosis:
    """Decompose the error and measure the outliers' effect, with up to three more fits."""
    return Diagnosis(
        _decompose_error(result, progress.part(0, 1 / 3)),
        _outlier_shift(result, progress.part(1 / 3, 2 / 3)),
        _outlier_shift(result.compared, progress.part(2 / 3, 1)),
    )


def confidence(result: TrainingResult) -> tuple[float, float] | None:
    """Return the matching link's mean confidence and its accuracy, or None if there is no link."""
    if (reported := result.at(result.step).matched) is None:
        return None
    mean_confidence = result.grid.mean(np.maximum(reported, 1 - reported))
    return mean_confidence, 1 - result.grid.error_rate(reported - 0.5)


def fits_noise(result: TrainingResult) -> bool:
    """Return whether the final training risk is below the true risk of t*."""
    return result.run.risk_at(result.run.steps) < result.least_risk


def only_weight_mismatches(scene: TrainScene) -> bool:
    """Return whether there is a class weight, and the link would match without it."""
    return scene.weight != 1 and pair_of(replace(scene, weight=Fraction(1))).matched


def collapse(result: TrainingResult) -> tuple[list[float], float] | None:
    """If t* takes just two values, return them and the share of the scores that are at them."""
    levels = sorted({round(best.score, 6) for best in result.best if isinstance(best, Unique)})
    if len(levels) != 2:
        return None
    distances = np.abs(result.at(result.step).scores[:, None] - levels).min(axis=1)
    near = distances <= _AT_LEVEL * result.pair.loss.scale
    return levels, result.grid.mean(near.astype(float))


def _fitted_scores(specs: list[FitSpec], progress: Progress) -> list[Floats]:
    """Fit each spec, and return its final scores on the drawing grid."""
    ends = np.cumsum([0, *(spec.points for spec in specs)]) / sum(spec.points for spec in specs)
    parts = (progress.part(*span) for span in pairwise(ends))
    return [_final_scores((spec, DRAWN), part) for spec, part in zip(specs, parts, strict=True)]


def other_samples(scene: TrainScene, progress: Progress) -> tuple[Floats, ...]:
    """Return the model's final scores on the drawing grid for other samples of this size."""
    count = min(_MOST_SAMPLES, max(_FEWEST_SAMPLES, _POINTS_IN_OTHERS // scene.points))
    specs = [replace(FitSpec.of(scene), stream=1 + at) for at in range(count)]
    return tuple(_fitted_scores(specs, progress))


class LearningCurve(NamedTuple):
    """The mean errors at each sample size. A link that does not exist gives None."""

    sizes: Floats
    chosen: Floats | None
    matched: Floats | None
    limit: float | None  # the chosen link's error at t*
    error_rates: Floats


def learning_curve(scene: TrainScene, progress: Progress) -> LearningCurve:
    """Fit a few samples of each size. Changing the link or the scene's size refits nothing."""
    specs = [
        replace(FitSpec.of(scene), points=size, stream=repeat)
        for size in SIZES
        for repeat in range(min(_MOST_REPEATS, max(1, _POINTS_PER_SIZE // size)))
    ]
    fits = list(zip(specs, _fitted_scores(specs, progress), strict=True))
    groups = [[scores for spec, scores in fits if spec.points == size] for size in SIZES]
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


@cached_with_progress(8)
def _risks(key: tuple[TrainingRun, FitSpec, Objective], progress: Progress) -> RiskCurves:
    run, spec, objective = key
    grid, loss = grid_of(spec.population, DRAWN), array_loss(spec.loss, spec.weight)
    if run.steps < _MOST_RISK_STEPS:
        steps = np.arange(run.steps + 1)
    else:  # closer together at the start, where the risk falls fastest
        shares = np.linspace(0, 1, _MOST_RISK_STEPS) ** 2
        steps = np.unique((shares * run.steps).round().astype(int))
    true = []
    for step in steps.tolist():
        progress.check()
        true.append(grid.risk(loss, run.scores(grid.x, step)))
    least = least_risk(spec.population, objective)
    return RiskCurves(steps.astype(float), run.training_risks[steps], np.array(true), least)


def risks_by_step(result: TrainingResult, progress: Progress) -> RiskCurves:
    """Return the training and true risks along the result's run."""
    return _risks((result.run, FitSpec.of(result.scene), result.pair.objective), progress)
