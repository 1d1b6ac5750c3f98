"""Says whether the map in use is right for K classes, which map to use, and the likely cause."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.advice.advised import Advised
from scoreviz.model.calibration.classes.contest import (
    SAMPLE_CELLS,
    ClassCalibratorComparison,
    ClassCandidate,
)
from scoreviz.model.calibration.classes.folds import Folds, deal
from scoreviz.model.calibration.classes.rows import ClassRows
from scoreviz.model.calibration.classes.scoring import ByRow, base_rate_loss, distances
from scoreviz.model.calibration.classes.survey import Survey, Using, map_in_use, survey
from scoreviz.model.calibration.diagnosis import Gap
from scoreviz.model.calibration.fitting import rule
from scoreviz.model.calibration.fitting.rule import MARGIN, Status
from scoreviz.model.calibration.pool import Rows
from scoreviz.model.calibration.verdict import judge
from scoreviz.model.functions import Floats

Obstacle = Literal["few_rows", "one_class", "one_hot", "separation", "weak_signal", "no_signal"]
Code = Literal[
    "overconfident",
    "underconfident",
    "prior",
    "sigmoid_each",
    "softmax_twice",
    "softmax_logits",
    "probabilities",
    "zeros",
]

FEWEST_ROWS = 20
ROWS_A_CLASS = 5  # on average. On fewer, a shifted prior could not be seen
_ROWS_TO_DENY_SIGNAL = 200
_AS_GOOD, _AS_GOOD_SHARE = 1.5, 0.001  # what a simpler map may lose: in nats, or as a share
_MOST, _NEARLY_ALL = 0.5, 0.85  # shares of a fault that a cause may have to account for
_ERROR_CELLS = 5 * SAMPLE_CELLS
MILD = (0.9, 1.1)  # temperatures that are no cause, where there is another
_READING_CAUSES: dict[tuple[str, str], Code] = {  # by the right reading, and the one in use
    ("log_sigmoid", "raw"): "sigmoid_each",
    ("log", "raw"): "softmax_twice",
    ("log", "log_sigmoid"): "probabilities",
}


class ClassCause(NamedTuple):
    code: Code
    map: str  # the candidate that shows it
    temperature: float | None = None  # what the logits in use should be divided by, if anything
    temperature_fits_too: bool = False  # where the cause is another reading


@dataclass(frozen=True, eq=False)
class ClassVerdict(Advised[ClassCandidate]):
    """It holds no scores, so it is small whatever the table."""

    names: tuple[str, ...]  # of the classes
    rows: int
    effective_rows: float
    weighted: bool
    counts: Floats  # each class's effective rows
    skipped: int
    notes: tuple[str, ...]
    survey: Survey
    status: Status
    error: float | None  # the mean probability that the map in use puts on the wrong classes
    largest_error: float | None
    cause: ClassCause | None
    obstacle: Obstacle | None
    left_over: float | None  # the mean error of the advised map's confidence, if that is rejected
    temperature: float | None  # of the usual reading, fitted to all rows


def judge_classes(rows: ClassRows, progress: Progress, using: str | None = None) -> ClassVerdict:
    """The verdict on rows with a score for each class.

    Args:
        rows: Logits, log-probabilities or probabilities, with labels and any weights.
        progress: Is told how far the work is, and can cancel it.
        using: The map in use: `softmax`, `sigmoid`, `probability` or `log_probability`, or one
            with a temperature, as in `softmax:temperature=2`. By default, scores in [0, 1] are
            taken as they stand, and others through a softmax.

    Raises:
        InputError: If there are no rows, or `using` is no map for these scores.
    """
    if not len(rows.labels):
        raise InputError("No row has both scores and a label.")
    dealt = deal(rows)
    found = survey(dealt.scores, progress)
    used = map_in_use(found, using)
    contest = ClassCalibratorComparison(dealt, rows.names, found, used, progress.part(0.05, 0.25))
    in_use = contest.in_use
    counts = np.asarray(np.bincount(rows.labels, dealt.weights, len(rows.names)), float)
    if not (obstacle := _obstacle_to_fitting(dealt, found, contest)):
        contest.add_fits(progress.part(0.25, 0.9))
    noise = _excess_noise(contest.by_row[in_use.name], dealt.weights)
    losses = {name: each.scored.capped_loss / noise for name, each in contest.candidates.items()}
    if obstacle:  # only a second softmax is plain enough to tell without a fit
        losses = {name: losses[name] for name in (in_use.name, "softmax_twice") if name in losses}
    base = base_rate_loss(dealt) / noise
    if not obstacle and base - min(losses.values()) <= MARGIN:
        obstacle = "weak_signal" if counts.sum() < _ROWS_TO_DENY_SIGNAL else "no_signal"

    @cache
    def gap_of(name: str | None) -> Gap | None:
        if obstacle or name is None:
            return None
        return _confidence_gap(contest.by_row[name], rows, losses[name], progress)

    status = _status(in_use.name, losses, base, obstacle, gap_of(in_use.name), counts)
    advised = _advised(contest, losses, status, obstacle, base)
    left = gap_of(advised)
    errors = _errors(dealt, contest, losses, gap_of(in_use.name), advised, progress)
    mended = not left or left.mean < _MOST * (errors[0] or 0)
    explained = status == "miscalibrated" and advised != in_use.name and mended
    fit = contest.candidates.get("temperature")
    ranked = sorted(contest.candidates.values(), key=lambda each: each.scored.log_loss)
    return ClassVerdict(
        names=rows.names,
        rows=len(rows.labels),
        effective_rows=float(dealt.weights.sum()),
        weighted=rows.weights is not None,
        counts=counts,
        skipped=rows.skipped,
        notes=rows.notes,
        survey=found,
        using=str(used),
        assumed=using is None,
        in_use=in_use,
        status=status,
        error=errors[0],
        largest_error=errors[1],
        cause=_cause(contest, losses, advised, used) if advised and explained else None,
        obstacle=obstacle,
        advised=advised,
        left_over=left.mean if left else None,
        temperature=fit.map.temperature if fit and obstacle != "no_signal" else None,
        candidates={each.name: each for each in ranked},
    )


def _obstacle_to_fitting(
    dealt: Folds, found: Survey, contest: ClassCalibratorComparison
) -> Obstacle | None:
    if round(dealt.weights.sum()) < FEWEST_ROWS:
        return "few_rows"
    if (dealt.labels == dealt.labels[0]).all():
        return "one_class"
    if found.one_hot:
        return "one_hot"
    return "separation" if contest.by_row[contest.in_use.name].right.all() else None


def _excess_noise(by_row: ByRow, weights: Floats) -> float:
    """How much more the losses vary than Kish allows for, as when surprising rows weigh most."""
    surprise = weights * np.expm1(by_row.log_true) ** 2
    return max(float(weights @ surprise / surprise.sum()), 1) if surprise.any() else 1


def _confidence_gap(by_row: ByRow, rows: ClassRows, loss: float, progress: Progress) -> Gap | None:
    """If the two-class check rejects the confidence as the chance of being right, by how much.

    This sees faults of a shape that none of the candidates has. Mending the confidence would take
    as much off the map's whole `loss` as off that check's, so the tolerance is of the whole.
    """
    sides = by_row.right, ~by_row.right
    right, wrong = (by_row.confidence[side] for side in sides)
    weights = None if rows.weights is None else (rows.weights[sides[0]], rows.weights[sides[1]])
    verdict = judge(Rows(right, wrong, weights=weights), progress.part(0.9, 0.9))
    gain = verdict.in_use.charged - min(each.charged for each in verdict.candidates.values())
    rejected = verdict.status == "miscalibrated" and not rule.is_as_good(loss, loss - gain)
    return verdict.gap if rejected else None


def _status(
    in_use: str,
    losses: dict[str, float],
    base: float,
    obstacle: Obstacle | None,
    top: Gap | None,
    counts: Floats,
) -> Status:
    if obstacle == "one_class":
        return "cannot_tell"
    best = min([base, *(loss for name, loss in losses.items() if name != in_use)])
    if top or not rule.is_as_good(losses[in_use], best):
        return "miscalibrated"
    enough = not obstacle and counts.mean() >= ROWS_A_CLASS
    confirmed = enough and rule.is_confirmed(losses[in_use], best, rule.CHARGES["temperature"])
    return "calibrated" if confirmed else "cannot_tell"


def _advised(
    contest: ClassCalibratorComparison,
    losses: dict[str, float],
    status: Status,
    obstacle: Obstacle | None,
    base: float,
) -> str | None:
    """Of the maps that are as good as the best: the one in use, or else the least fitted."""
    if status == "calibrated":
        return contest.in_use.name
    least = min(losses.values())
    allowed = least + max(_AS_GOOD, _AS_GOOD_SHARE * least)
    good = [contest.candidates[name] for name, loss in losses.items() if loss <= allowed]
    name = min(good, key=lambda c: (c is not contest.in_use, c.parameters, losses[c.name])).name
    undone = name == "softmax_twice" and status == "miscalibrated" and losses[name] < base
    return name if undone or not obstacle else None


def _errors(
    dealt: Folds,
    contest: ClassCalibratorComparison,
    losses: dict[str, float],
    top: Gap | None,
    advised: str | None,
    progress: Progress,
) -> tuple[float, float] | tuple[None, None]:
    """The mean and the largest distance of the map in use from the best of the others."""
    fitted = [name for name in losses if contest.candidates[name].parameters]
    others = [name for name in (*fitted, advised) if name and name != contest.in_use.name]
    if not others:
        return None, None
    best = contest.candidates[min(others, key=losses.__getitem__)]
    mean, largest = distances(dealt.thinned(_ERROR_CELLS), contest.in_use.map, best.map, progress)
    return (max(mean, top.mean), max(largest, top.largest)) if top else (mean, largest)


def _cause(
    contest: ClassCalibratorComparison, losses: dict[str, float], advised: str, used: Using
) -> ClassCause:
    """The main thing that the advised map changes."""
    fix = contest.candidates[advised]
    excess = losses[contest.in_use.name] - losses[advised]
    tempered = not MILD[0] <= fix.map.temperature / used.temperature <= MILD[1]

    def explains(name: str, share: float) -> bool:
        return losses[name] - losses[advised] <= max(MARGIN, (1 - share) * excess)

    without = advised.replace("offsets", "temperature")
    if fix.map.offsets and explains(without, _NEARLY_ALL):
        fix = contest.candidates[without]
    # With a temperature far from 1, a sigmoid is only a slightly better curve, and no cause.
    if tempered and fix.name == "sigmoid_temperature" and explains("temperature", _NEARLY_ALL):
        fix = contest.candidates["temperature"]
    reading, temperature = fix.map.reading, fix.map.temperature
    if reading != used.reading:
        code = _READING_CAUSES.get((reading, used.reading), "softmax_logits")
        code = "softmax_twice" if reading.startswith("undo") else code
        rival = losses.get("temperature", math.inf) - losses[fix.name] <= MARGIN
        rival &= contest.candidates.get("temperature", fix).map.reading == used.reading
        return ClassCause(code, fix.name, temperature if fix.parameters else None, rival)
    ratio = temperature / used.temperature
    if fix.map.offsets and not (tempered and explains(without, _MOST)):
        return ClassCause("prior", fix.name, ratio)
    if contest.in_use.contradicted and MILD[0] <= ratio <= MILD[1]:
        return ClassCause("zeros", fix.name)
    return ClassCause("overconfident" if ratio > 1 else "underconfident", fix.name, ratio)
