"""Judges scores of K classes: is the map in use right, which map is better, and why?"""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import log_softmax

from scoreviz.core.progress import Progress
from scoreviz.model.calibration import rule
from scoreviz.model.calibration.binary import calibrate_binary
from scoreviz.model.calibration.class_maps import (
    MASKED,
    USABLE,
    ClassMap,
    ScoreKind,
    as_block,
    find_zeros,
    parse_using,
    score_kind,
)
from scoreviz.model.calibration.class_metrics import (
    ByRow,
    ClassCandidate,
    FittedMap,
    Folds,
    error_against,
    measure,
)
from scoreviz.model.calibration.dataset import Dataset
from scoreviz.model.calibration.result import (
    IN_USE,
    Calibration,
    Cause,
    CauseCode,
    ErrorEstimate,
    Obstacle,
    Status,
)
from scoreviz.model.calibration.rule import MARGIN
from scoreviz.model.calibration.softmax_fit import SoftmaxFitter
from scoreviz.model.functions import Floats

_SAMPLE_CELLS = 2_000_000  # enough to choose a reading, and a stand-in for zeros
_ROUNDS_FOR_ZEROS = 4
_MATRIX_CLASSES, _MATRIX_ROWS = 100, 20  # a matrix needs at most so many classes, with so many rows
_MATRIX_CELLS = 500_000
_MATRIX_FLOOR = -2.7  # the logarithm of a probability over 1/K
_TITLES = {
    "softmax": "softmax",
    "identity": "as they stand",
    "sigmoid": "a sigmoid each",
    "logit": "softmax of their logits",
    "softmax_twice": "second softmax undone",
    IN_USE: "in use",
}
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


class ClassComparison:
    """Measures the map in use and each plain reading, and fitted maps on request.

    `candidates` runs from the map in use to the least simple.
    """

    def __init__(
        self, dataset: Dataset, kind: ScoreKind, using: tuple[str, float], progress: Progress
    ) -> None:
        self.folds, self._progress = Folds.of(dataset), progress
        self.candidates: dict[str, ClassCandidate] = {}
        self.by_row: dict[str, ByRow] = {}
        self.fitted: dict[str, FittedMap] = {}
        readings = {USABLE[using[0]], *kind.readings.values()}
        self._zeros = {each: find_zeros(dataset, kind, each, progress) for each in readings}

        def plain(name: str, reading: str, temperature: float = 1) -> ClassMap:
            least = self._zeros[reading].least_log(temperature)
            found = ClassMap(dataset.class_names, kind.takes, reading, temperature, None, least)
            return replace(found, title=_TITLES[name])

        name = using[0] if using[1] == 1 else IN_USE
        self.in_use = self._add_in_use(name, plain(name, USABLE[using[0]], using[1]))
        self._plain = {name: plain(name, reading) for name, reading in kind.readings.items()}
        for name in self._plain:
            if name != self.in_use.name:
                self._add(name, FittedMap.fixed(self._plain[name]))

    def _add(self, name: str, fitted: FittedMap) -> ClassCandidate:
        self.fitted[name] = fitted
        self.candidates[name], self.by_row[name] = measure(name, fitted, self.folds, self._progress)
        return self.candidates[name]

    def _add_in_use(self, name: str, safe: ClassMap) -> ClassCandidate:
        """Measure the map just as it is used, though the rule forgives rounding to 0."""
        zeros, exact = self._zeros[safe.reading], replace(safe, least_log=None, even_share=0)
        found = self._add(name, FittedMap.fixed(exact)._replace(map=safe))
        if zeros.contradicted:
            found = replace(found, log_loss=math.inf, contradicted=zeros.contradicted)
        if zeros.contradicted and zeros.may_be_rounded:
            forgiven, _ = measure(name, FittedMap.fixed(safe), self.folds, self._progress)
            found = replace(found, penalized_log_loss=forgiven.penalized_log_loss)
        self.candidates[name] = found
        return found

    def add_fits(self) -> None:
        """Fit a temperature to the usual reading, and that, offsets and a matrix to the best."""
        sample, progress = self.folds.thinned(_SAMPLE_CELLS), self._progress
        plain = {name: self._with_zeros_settled(each, sample) for name, each in self._plain.items()}
        usual = best = next(iter(plain))
        if len(plain) > 1:
            losses = {name: SoftmaxFitter(sample, plain[name], progress).loss for name in plain}
            best = min(losses, key=lambda name: losses[name] + MARGIN * (name != usual))
        progress.reach(0.3)

        def add(reading: str, kind: str, fitted: FittedMap) -> None:
            name, title = f"{reading}_{kind}", f"{_TITLES[reading]}, {kind}"
            if reading == usual:
                name = title = kind
            self._add(name, fitted._replace(map=replace(fitted.map, title=title)))

        if best != usual:
            fitted = SoftmaxFitter(self.folds, plain[usual], progress).temperature()
            add(usual, "temperature", fitted)
        fitter = SoftmaxFitter(self.folds, plain[best], progress)
        add(best, "temperature", fitter.temperature())
        progress.reach(0.5)
        add(best, "offsets", fitter.offsets())
        progress.reach(0.8)
        slope, classes = fitter.slope, self.folds.scores.shape[1]
        del fitter
        if classes <= _MATRIX_CLASSES and self.folds.weights.sum() >= _MATRIX_ROWS * classes:
            self._add_matrix(plain[best], slope)

    def _add_matrix(self, plain: ClassMap, slope: float) -> None:
        """Fit a matrix, and keep it only if it clearly beats every simpler map."""
        sample = self.folds.thinned(_MATRIX_CELLS)
        logs = log_softmax(plain.logits(as_block(sample.scores[sample.rows[0]])), axis=1)
        unlikely = log_softmax(slope * logs, axis=1) < _MATRIX_FLOOR - math.log(len(plain.classes))
        least = min(each.penalized_log_loss for each in self.candidates.values())
        bar = least - MARGIN
        # How very unlikely a class is often says little of the others, so such scores are first
        # levelled. If a matrix then helps at all, it is also tried on the scores as they are.
        for share in dict.fromkeys([float(unlikely.mean()), 0.0]):
            floor = max(float(np.quantile(logs, share)), plain.least_log or MASKED)
            levelled = replace(plain, least_log=round(floor, 4), title="matrix")
            fitted = SoftmaxFitter(sample, levelled, self._progress).matrix()
            loss = measure("matrix", fitted, self.folds, self._progress)[0].penalized_log_loss
            if loss < bar:
                bar = self._add("matrix", fitted).penalized_log_loss
            if loss > least:
                break

    def _with_zeros_settled(self, plain: ClassMap, sample: Folds) -> ClassMap:
        """Find the stand-in for zeros that suits the temperature. Each depends on the other."""
        zeros = self._zeros[plain.reading]
        for _ in range(_ROUNDS_FOR_ZEROS if zeros.log_frequency else 0):
            slope = SoftmaxFitter(sample, plain, self._progress).slope
            plain = replace(plain, least_log=zeros.least_log(1 / slope))
        return plain

    def design_effect(self) -> float:
        """Return how much more the losses vary than Kish allows, as when surprises weigh most."""
        weights = self.folds.weights
        surprise = weights * np.expm1(self.by_row[self.in_use.name].log_true) ** 2
        return max(float(weights @ surprise / surprise.sum()), 1) if surprise.any() else 1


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
