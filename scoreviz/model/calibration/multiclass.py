"""Judges scores of K classes: is the map in use right, which map is better, and why?"""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.calibration import rule
from scoreviz.model.calibration.binary import calibrate_binary
from scoreviz.model.calibration.class_comparison import ClassComparison
from scoreviz.model.calibration.class_metrics import ByRow, ClassCandidate, error_against
from scoreviz.model.calibration.class_scores import ScoreKind, parse_using, score_kind
from scoreviz.model.calibration.dataset import Dataset
from scoreviz.model.calibration.result import (
    Calibration,
    Cause,
    CauseCode,
    ErrorEstimate,
    Obstacle,
    Status,
)
from scoreviz.model.functions import Floats

MIN_ROWS = 20
ROWS_PER_CLASS = 5  # on average. On fewer, a shifted prior could not be seen
MILD = (0.9, 1.1)  # temperatures that are no cause, where there is another
_AS_GOOD_SHARE = 0.001  # what a simpler map may add to the loss
_MOST, _NEARLY_ALL = 0.5, 0.85  # shares of a fault that a cause may have to account for
_ERROR_CELLS = 10_000_000
_MAX_PRIOR_ODDS = 1e4
_READING_CAUSES: dict[tuple[str, str], CauseCode] = {  # by the right reading, and the one in use
    ("log_sigmoid", "raw"): "sigmoid_each",
    ("log", "raw"): "softmax_twice",
    ("log", "log_sigmoid"): "probabilities",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class MulticlassCalibration(Calibration[ClassCandidate]):
    """The findings on more than two classes. They hold no scores, so they are always small."""

    class_names: tuple[str, ...]
    class_counts: Floats  # each class's effective rows
    kind: ScoreKind


def calibrate_multiclass(
    dataset: Dataset, progress: Progress, using: str | None
) -> MulticlassCalibration:
    """Judge the map in use on rows with a score for each class, as `calibrate` describes."""
    kind = score_kind(dataset.scores, progress)
    used, used_temperature = parse_using(kind, using)
    compared = ClassComparison(dataset, kind, (used, used_temperature), progress.part(0, 0.9))
    folds, in_use, candidates = compared.folds, compared.in_use, compared.candidates
    counts = np.asarray(np.bincount(dataset.y, folds.weights, len(dataset.class_names)), float)
    if not (obstacle := _obstacle_to_fitting(counts, kind, compared.by_row[in_use.name])):
        compared.add_fits()
    effect = compared.design_effect()
    losses = {name: each.penalized_log_loss / effect for name, each in candidates.items()}
    if obstacle:  # only a second softmax is plain enough to tell without a fit
        losses = {name: losses[name] for name in (in_use.name, "softmax_twice") if name in losses}
    base = folds.base_rate_loss() / effect
    if not obstacle and base - min(losses.values()) <= rule.MARGIN:
        obstacle = "weak_signal" if counts.sum() < rule.ROWS_TO_DENY_SIGNAL else "no_signal"

    @cache
    def confidence_error(name: str | None) -> ErrorEstimate | None:
        if obstacle or name is None:
            return None
        return _confidence_error(compared.by_row[name], dataset, losses[name], progress)

    others = {name: loss for name, loss in losses.items() if name != in_use.name}
    loss, reference = losses[in_use.name], min([base, *others.values()])
    confirmable = not obstacle and counts.mean() >= ROWS_PER_CLASS
    status = rule.status_of(loss, reference, 1, confirmable=bool(confirmable))
    if obstacle == "one_class":
        status = "cannot_tell"
    if top := confidence_error(in_use.name):
        status = "miscalibrated"
    advised = _advise(in_use.name, losses, base, status, obstacle)

    error, sample = None, folds.thinned(_ERROR_CELLS)
    if rivals := [n for n in others if n == advised or candidates[n].out_of_fold is not None]:
        best = min(rivals, key=others.__getitem__)
        error = error_against(in_use, candidates[best].map, sample, effect, progress)
        if loss - others[best] <= rule.WORTH_A_CHANGE:  # the distance may be the fit's own noise
            error = error._replace(low=0.0)
        if top and top.mean > error.mean:
            error = top._replace(bias=0, overconfidence=error.overconfidence)
    left = confidence_error(advised)
    remaining = left.mean if left else None
    cause = rows_needed = None
    if status == "miscalibrated" and error and advised and advised != in_use.name:
        if (remaining or 0) < _MOST * error.mean:
            cause = _cause(candidates, losses, in_use, advised)
        remaining = remaining or _sampling_error(compared, advised, progress)
    if status == "cannot_tell" and obstacle in (None, "few_rows", "weak_signal"):
        least = max(MIN_ROWS, ROWS_PER_CLASS * len(counts)) / counts.sum()
        rows_needed = rule.rows_to_settle(len(dataset.y), loss, reference, least)

    fit = candidates.get("temperature")
    return MulticlassCalibration(
        rows=len(dataset.y),
        effective_rows=float(folds.weights.sum()),
        weighted=dataset.weights is not None,
        using=used + ("" if used_temperature == 1 else f":temperature={used_temperature:g}"),
        assumed=using is None,
        in_use=in_use,
        status=status,
        obstacle=obstacle,
        error=error,
        cause=cause,
        advised=advised,
        remaining_error=remaining,
        rows_needed=rows_needed,
        temperature=fit.map.temperature if fit and obstacle != "no_signal" else None,
        candidates=dict(sorted(candidates.items(), key=lambda item: item[1].fresh_log_loss)),
        class_names=dataset.class_names,
        class_counts=counts,
        kind=kind,
    )


def _obstacle_to_fitting(counts: Floats, kind: ScoreKind, in_use: ByRow) -> Obstacle | None:
    if round(counts.sum()) < MIN_ROWS:
        return "few_rows"
    if np.count_nonzero(counts) == 1:
        return "one_class"
    if kind.one_hot:
        return "one_hot"
    return "separation" if in_use.right.all() else None


def _confidence_error(
    by_row: ByRow, dataset: Dataset, loss: float, progress: Progress
) -> ErrorEstimate | None:
    """Return the error of the confidence, if the two-class check rejects it.

    This sees faults of a shape that none of the candidates has. Mending the confidence would take
    as much off the map's whole `loss` as off that check's, so the tolerance is of the whole.
    """
    top_class = replace(dataset, scores=by_row.confidence, y=by_row.right.view(np.uint8))
    found = calibrate_binary(top_class, progress.part(0.9, 0.9), None, cross_validate=False)
    losses = {name: each.penalized_log_loss for name, each in found.candidates.items()}
    gain = losses["identity"] - min(losses.values())
    rejected = found.status == "miscalibrated" and not rule.is_as_good(loss, loss - gain)
    return found.error if rejected else None


def _sampling_error(compared: ClassComparison, name: str, progress: Progress) -> float | None:
    """Return the error that a matrix keeps from being fitted to few rows, if that matters."""
    fix, by_fold = compared.candidates[name], compared.fitted[name].by_fold
    # The ideal map's loss lies about halfway between the fit's own and its out-of-fold loss.
    ideal = (fix.log_loss + fix.fresh_log_loss) / 2
    if not fix.map.matrix or fix.fresh_log_loss - ideal <= rule.FORGIVEN_SHARE * ideal:
        return None
    sample = compared.folds.thinned(_ERROR_CELLS // 100)
    apart = [error_against(fix, each, sample, 1, progress).mean for each in by_fold]
    return math.sqrt(len(apart) - 1) * float(np.mean(apart))  # as in the jackknife


def _advise(
    in_use: str, losses: dict[str, float], base: float, status: Status, obstacle: Obstacle | None
) -> str | None:
    """Keep the map in use if it is good, or choose the simplest that is as good as the best."""
    least = min(losses.values())
    allowed = least + max(rule.WORTH_A_CHANGE, _AS_GOOD_SHARE * least)
    # A gain out of fold is noisy, so it takes twice as much to replace an unrejected map.
    unproven = status == "cannot_tell" and losses[in_use] - least <= 2 * rule.WORTH_A_CHANGE
    simplest = next(name for name in losses if losses[name] <= allowed)
    name = in_use if status == "calibrated" or unproven else simplest
    undone = name == "softmax_twice" and status == "miscalibrated" and losses[name] < base
    return name if undone or not obstacle else None


def _cause(
    candidates: dict[str, ClassCandidate],
    losses: dict[str, float],
    in_use: ClassCandidate,
    advised: str,
) -> Cause | None:
    """Name the main thing that the advised map changes."""
    excess, used = losses[in_use.name] - losses[advised], in_use.map

    def explains(name: str, share: float) -> bool:
        return losses[name] - losses[advised] <= max(rule.MARGIN, (1 - share) * excess)

    fix = candidates[advised]
    if fix.map.matrix:
        fix = next(each for name, each in candidates.items() if name.endswith("offsets"))
        if not explains(fix.name, _MOST):
            return Cause("confusion", map=advised)
        advised, excess = fix.name, losses[in_use.name] - losses[fix.name]
    tempered = not MILD[0] <= fix.map.temperature / used.temperature <= MILD[1]
    without = advised.replace("offsets", "temperature")
    if fix.map.offsets and explains(without, _NEARLY_ALL):
        fix = candidates[without]
    # With a temperature far from 1, a sigmoid is only a slightly better curve, and no cause.
    if tempered and fix.name == "sigmoid_temperature" and explains("temperature", _NEARLY_ALL):
        fix = candidates["temperature"]
    if (reading := fix.map.reading) != used.reading:
        code = _READING_CAUSES.get((reading, used.reading), "softmax_logits")
        rival = candidates.get("temperature", fix)
        fits_too = losses[rival.name] - losses[fix.name] <= rule.MARGIN
        return Cause(
            "softmax_twice" if reading.startswith("undo") else code,
            temperature=None if fix.out_of_fold is None else fix.map.temperature,
            map=fix.name,
            temperature_fits_too=fits_too and rival.map.reading == used.reading,
        )
    ratio = fix.map.temperature / used.temperature
    cause = Cause("overconfident" if ratio > 1 else "underconfident", ratio, map=fix.name)
    if offsets := fix.map.offsets:
        mainly_prior = not (tempered and explains(without, _MOST))
        if np.ptp(offsets) > math.log(_MAX_PRIOR_ODDS):
            return None if mainly_prior else cause
        favoured = int(np.argmin(offsets)), int(np.argmax(offsets))
        cause = cause._replace(odds=math.exp(np.ptp(offsets)), classes=favoured)
        return cause._replace(code="prior") if mainly_prior else cause
    blames_zeros = in_use.contradicted and MILD[0] <= ratio <= MILD[1]
    return Cause("zeros", map=fix.name) if blames_zeros else cause
