"""Judges scores of K classes: is the map in use right, which map is better, and why?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_softmax

from scoreviz.core.progress import Progress
from scoreviz.model.calibration import class_maps, rule
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.class_maps import MASKED, USABLE, ClassMap, ScoreKind, as_block
from scoreviz.model.calibration.counts import Bins
from scoreviz.model.calibration.dataset import Dataset, Indices
from scoreviz.model.calibration.logistic import FOLDS
from scoreviz.model.calibration.result import (
    IN_USE,
    Calibration,
    Candidate,
    Cause,
    ErrorEstimate,
    ReadingCause,
)
from scoreviz.model.calibration.rule import MARGIN
from scoreviz.model.calibration.softmax_fit import FittedMap, Folds, SoftmaxFitter
from scoreviz.model.functions import Floats

MIN_ROWS = 20
ROWS_PER_CLASS = 5  # on average. On fewer, a shifted prior could not be seen
MILD = (0.9, 1.1)  # temperatures that are no cause, where there is another
_SAMPLE_CELLS = 2_000_000  # enough to choose a reading, and a stand-in for zeros
_MATRIX_CELLS, _ERROR_CELLS = 500_000, 10_000_000
_ROUNDS_FOR_ZEROS = 4
_MATRIX_CLASSES, _MATRIX_ROWS = 100, 20  # a matrix needs at most so many classes, with so many rows
_MATRIX_FLOOR = -2.7  # the logarithm of a probability over 1/K
_MOST, _NEARLY_ALL = 0.5, 0.85  # shares of a fault that a cause may have to account for
_MAX_PRIOR_ODDS = 1e4
# The edges of narrow bins of confidence, which can be joined into even bins or on a log-odds scale.
_EDGES = np.union1d(np.arange(1, 200) / 200, expit(np.linspace(-12, 12, 199)))
_TITLES = {
    "softmax": "softmax",
    "identity": "as they stand",
    "sigmoid": "a sigmoid each",
    "logit": "softmax of their logits",
    "softmax_twice": "second softmax undone",
    IN_USE: "in use",
}
_READING_CAUSES: dict[tuple[str, str], ReadingCause] = {  # by the right reading, and that in use
    ("log_sigmoid", "raw"): "sigmoid_each",
    ("log", "raw"): "softmax_twice",
    ("log", "log_sigmoid"): "probabilities",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassCandidate(Candidate[ClassMap]):
    """A map of K classes. All its figures but `log_loss` are out of fold if it is fitted."""

    by_fold: Sequence[ClassMap]
    accuracy: float
    confidence: float
    by_prediction: Bins  # the right and wrong rows of each predicted class, at its mean confidence
    shares: Floats  # each class's mean probability
    count_variances: Floats  # of each class's count of rows, were the probabilities right


class ByRow(NamedTuple):
    log_true: Floats  # the logarithm of the probability given to the label
    confidence: Floats  # the largest probability
    right: NDArray[np.bool_]  # whether that is the label's


class ClassComparison:
    """Measures the map in use and each plain reading, and fitted maps on request.

    `candidates` runs from the map in use to the least simple.
    """

    def __init__(
        self, dataset: Dataset, kind: ScoreKind, using: tuple[str, float], progress: Progress
    ) -> None:
        self.folds, self._dataset, self._progress = Folds.of(dataset), dataset, progress
        self.candidates: dict[str, ClassCandidate] = {}
        self.by_row: dict[str, ByRow] = {}
        readings = {USABLE[using[0]], *kind.readings.values()}
        self._zeros = {r: class_maps.find_zeros(dataset, kind, r, progress) for r in readings}

        def plain(name: str, reading: str, temperature: float = 1) -> ClassMap:
            least = self._zeros[reading].least_log(temperature)
            found = ClassMap(dataset.class_names, kind.takes, reading, temperature, None, least)
            return replace(found, title=_TITLES[name])

        name = using[0] if using[1] == 1 else IN_USE
        self.in_use = self._add_in_use(name, plain(name, USABLE[using[0]], using[1]))
        self._plain = {name: plain(name, reading) for name, reading in kind.readings.items()}
        for name in self._plain:
            if name != self.in_use.name:
                self._add(*self._measure(name, FittedMap(self._plain[name])))
        # The losses vary by more than Kish allows if the surprises weigh most.
        weights = self.folds.weights
        surprise = weights * np.expm1(self.by_row[self.in_use.name].log_true) ** 2
        effect = float(weights @ surprise / surprise.sum()) if surprise.any() else 1
        self.design_effect = max(effect, 1)

    def _add(self, candidate: ClassCandidate, by_row: ByRow) -> ClassCandidate:
        self.candidates[candidate.name], self.by_row[candidate.name] = candidate, by_row
        return candidate

    def _add_in_use(self, name: str, safe: ClassMap) -> ClassCandidate:
        """Measure the map just as it is used, though the rule forgives rounding to 0."""
        zeros, exact = self._zeros[safe.reading], replace(safe, least_log=None, even_share=0)
        found, by_row = self._measure(name, FittedMap(safe, [exact] * FOLDS))
        if zeros.contradicted:
            found = replace(found, log_loss=math.inf, contradicted=zeros.contradicted)
        if zeros.contradicted and zeros.may_be_rounded:
            forgiven, _ = self._measure(name, FittedMap(safe))
            found = replace(found, penalized_log_loss=forgiven.penalized_log_loss)
        return self._add(found, by_row)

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
            self._add(*self._measure(name, fitted._replace(map=replace(fitted.map, title=title))))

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
            found, by_row = self._measure("matrix", fitted)
            if found.penalized_log_loss < bar:
                bar = self._add(found, by_row).penalized_log_loss
            if found.penalized_log_loss > least:
                break

    def _with_zeros_settled(self, plain: ClassMap, sample: Folds) -> ClassMap:
        """Find the stand-in for zeros that suits the temperature. Each depends on the other."""
        zeros = self._zeros[plain.reading]
        for _ in range(_ROUNDS_FOR_ZEROS if zeros.log_frequency else 0):
            slope = SoftmaxFitter(sample, plain, self._progress).slope
            plain = replace(plain, least_log=zeros.least_log(1 / slope))
        return plain

    def _measure(self, name: str, fitted: FittedMap) -> tuple[ClassCandidate, ByRow]:
        """Put each fold's rows through that fold's map."""
        folds, by_fold = self.folds, fitted.by_fold or [fitted.map] * FOLDS
        (count, classes), weights = folds.scores.shape, folds.weights
        log_true, confidence, squares = np.empty((3, count))
        predicted, (totals, squared_totals) = np.empty(count, np.intp), np.zeros((2, classes))
        for fold, class_map in enumerate(by_fold):
            for rows in folds.blocks(fold):
                self._progress.check()
                logits = class_map.logits(as_block(folds.scores[rows]))
                true = logits[np.arange(len(rows)), folds.y[rows]]
                predicted[rows] = logits.argmax(axis=1)
                powers = np.exp(logits, out=logits)
                confidence[rows] = top = 1 / powers.sum(axis=1)
                log_true[rows] = true + np.log(top)
                totals += (weights[rows] * top) @ powers
                powers *= powers
                squares[rows] = powers.sum(axis=1) * top**2
                squared_totals += (weights[rows] * top**2) @ powers
        if share := by_fold[0].even_share:  # too small to matter to any other figure
            log_true = np.logaddexp(log_true + math.log1p(-share), math.log(share / classes))
        right, shares = predicted == folds.y, weights / weights.sum()

        def grouped(places: Indices, size: int) -> Bins:
            sums, hits, misses = (
                np.bincount(places, weights * each, size) for each in (confidence, right, ~right)
            )
            return Bins(sums / np.maximum(hits + misses, np.finfo(float).tiny), hits, misses)

        by_confidence = grouped(_EDGES.searchsorted(confidence, "right"), 0)
        log_loss = -float(shares @ log_true) + 0.0
        candidate = ClassCandidate(
            name=name,
            map=fitted.map,
            by_fold=by_fold,
            log_loss=log_loss if fitted.log_loss is None else fitted.log_loss,
            out_of_fold=None if fitted.log_loss is None else log_loss,
            penalized_log_loss=self._capped_loss(log_true),
            brier=float(shares @ (squares - 2 * np.exp(log_true) + 1)),
            ece=by_confidence.ece,
            accuracy=float(np.average(right, weights=weights)),
            confidence=float(shares @ confidence),
            predicted=by_confidence.select(by_confidence.rows > 0),
            by_prediction=grouped(predicted, classes),
            shares=totals / weights.sum(),
            count_variances=(totals - squared_totals).clip(0),
        )
        return candidate, ByRow(log_true, confidence, right)

    def _capped_loss(self, log_true: Floats) -> float:
        """Return the total log loss, to which no row adds more than a probability of 1/nK does."""
        cap = math.log(self.folds.weights.sum() * self.folds.scores.shape[1])
        return float(self.folds.weights @ np.minimum(-log_true, cap))

    def base_rate_loss(self, counts: Floats) -> float:
        """Return the capped loss, out of fold, of predicting from the classes' counts alone."""
        _, y, weights, folds = self.folds
        log_true = np.zeros(len(y))
        for rows in folds:
            others = (
                counts + class_maps.PRIOR_ROWS - np.bincount(y[rows], weights[rows], len(counts))
            )
            log_true[rows] = np.log(others / others.sum())[y[rows]]
        return self._capped_loss(log_true)

    def error_against(self, now: ClassMap, best: ClassMap, cells: int) -> ErrorEstimate:
        """Measure the probability that a map puts on other classes than `best`, ½ Σ |p − q|."""
        folds, parts = self.folds.thinned(cells), []
        for rows in (rows for fold in range(FOLDS) for rows in folds.blocks(fold)):
            self._progress.check()
            scores = folds.scores[rows]
            p, q = now.probabilities(scores), best.probabilities(scores)
            # The error is the excess on the overrated classes, so it varies as their count does.
            overrated = (q * (p > q)).sum(axis=1)
            parts.append([np.abs(p - q).sum(axis=1) / 2, overrated, folds.weights[rows]])
        apart, overrated, weights = np.concatenate(parts, axis=1)
        return ErrorEstimate.of(apart, overrated, weights, folds.weights.sum(), self.design_effect)

    def confidence_error(self, name: str) -> ErrorEstimate | None:
        """Return the error of a map's confidence, if the two-class check rejects it.

        This sees faults of a shape that none of the candidates has. Mending the confidence would
        take as much off the map's whole loss as off that check's, so the tolerance is of the whole.
        """
        _, confidence, right = self.by_row[name]
        top_class = replace(self._dataset, scores=confidence, y=right.view(np.uint8))
        found = BinaryCalibration(top_class, self._progress.part(1, 1), None, cross_validate=False)
        least = min(each.penalized_log_loss for each in found.candidates.values())
        gain = found.now.penalized_log_loss - least
        loss = self.candidates[name].penalized_log_loss / self.design_effect
        rejected = found.status == "miscalibrated" and not rule.is_as_good(loss, loss - gain)
        return found.error if rejected else None

    def sampling_error(self, fix: ClassCandidate) -> float | None:
        """Return the error that a matrix keeps from being fitted to few rows, if that matters."""
        # The ideal map's loss lies about halfway between the fit's own and its out-of-fold loss.
        ideal = (fix.log_loss + fix.fresh_log_loss) / 2
        if not fix.map.matrix or fix.fresh_log_loss - ideal <= rule.FORGIVEN_SHARE * ideal:
            return None
        apart = [self.error_against(fix.map, m, _ERROR_CELLS // 100).mean for m in fix.by_fold]
        return math.sqrt(len(apart) - 1) * float(np.mean(apart))  # as in the jackknife


class MulticlassCalibration(Calibration[ClassCandidate]):
    """The findings on more than two classes. They hold no scores, so they are always small."""

    def __init__(self, dataset: Dataset, progress: Progress, using: str | None) -> None:
        super().__init__(dataset, using)
        self.kind = class_maps.score_kind(dataset.scores, progress)
        name, temperature = class_maps.parse_using(self.kind, using)
        self.using = name + ("" if temperature == 1 else f":temperature={temperature:g}")
        compared = ClassComparison(dataset, self.kind, (name, temperature), progress.part(0, 0.9))
        self.in_use, self.candidates = now, candidates = compared.in_use, compared.candidates
        weights, classes = compared.folds.weights, len(dataset.class_names)
        self.class_counts = counts = np.asarray(np.bincount(dataset.y, weights, classes), float)
        self.effective_rows = rows = float(weights.sum())
        if round(rows) < MIN_ROWS:
            self.obstacle = "few_rows"
        elif np.count_nonzero(counts) == 1:
            self.obstacle = "one_class"
        elif self.kind.one_hot:
            self.obstacle = "one_hot"
        elif compared.by_row[now.name].right.all():
            self.obstacle = "separation"
        else:
            compared.add_fits()
        # Only a second softmax is plain enough to tell without a fit.
        rivals = candidates.keys() & {now.name, "softmax_twice"} if self.obstacle else candidates
        effect = compared.design_effect
        losses = {n: c.penalized_log_loss / effect for n, c in candidates.items() if n in rivals}
        self._losses, base = losses, compared.base_rate_loss(counts) / effect
        if not self.obstacle and base - min(losses.values()) <= MARGIN:
            self.obstacle = "weak_signal" if rows < rule.ROWS_TO_DENY_SIGNAL else "no_signal"
        if "temperature" in candidates and self.obstacle != "no_signal":
            self.temperature = candidates["temperature"].map.temperature

        others = {name: loss for name, loss in losses.items() if name != now.name}
        loss, reference = losses[now.name], min([base, *others.values()])
        top = None if self.obstacle else compared.confidence_error(now.name)
        if top:
            self.status = "miscalibrated"
        elif self.obstacle != "one_class":
            confirmed = counts.mean() >= ROWS_PER_CLASS and rule.is_confirmed(loss, reference, 1)
            self._judge(loss, reference, confirmed, max(MIN_ROWS, ROWS_PER_CLASS * classes) / rows)
        self.advised = self._advice(now.name, base)

        fits = [n for n in others if n == self.advised or candidates[n].out_of_fold is not None]
        if best := min(fits, key=others.__getitem__, default=None):
            error = compared.error_against(now.map, candidates[best].map, _ERROR_CELLS)
            if loss - others[best] <= rule.WORTH_A_CHANGE:  # the distance may be the fit's noise
                error = error._replace(low=0.0)
            error = top if top and top.mean > error.mean else error
            self.error = error._replace(bias=0, overconfidence=now.confidence - now.accuracy)
        left = top
        if self.advised and self.needs_fix and not self.obstacle:
            left = compared.confidence_error(self.advised)
        self.remaining_error = left.mean if left else None
        if self.fix and self.error:
            if (self.remaining_error or 0) < _MOST * self.error.mean:
                self.cause = self._likely_cause(now, self.candidate())
            self.remaining_error = self.remaining_error or compared.sampling_error(self.candidate())
        self.candidates = dict(sorted(candidates.items(), key=lambda item: item[1].fresh_log_loss))

    def _advice(self, in_use: str, base: float) -> str | None:
        """Keep the map in use if it is good, or choose the simplest that is as good as the best."""
        losses, status, least = self._losses, self.status, min(self._losses.values())
        allowed = least + max(rule.WORTH_A_CHANGE, rule.AS_GOOD_SHARE * least)
        # A gain out of fold is noisy, so it takes twice as much to replace an unrejected map.
        unproven = status == "cannot_tell" and losses[in_use] - least <= 2 * rule.WORTH_A_CHANGE
        simplest = next(name for name in losses if losses[name] <= allowed)
        name = in_use if status == "calibrated" or unproven else simplest
        undone = name == "softmax_twice" and status == "miscalibrated" and losses[name] < base
        return name if undone or not self.obstacle else None

    def _likely_cause(self, in_use: ClassCandidate, advised: ClassCandidate) -> Cause | None:
        """Name the main thing that the advised map changes."""
        candidates, losses, used = self.candidates, self._losses, in_use.map

        def explains(name: str, share: float) -> bool:
            excess = losses[in_use.name] - losses[advised.name]
            return losses[name] - losses[advised.name] <= max(MARGIN, (1 - share) * excess)

        if advised.map.matrix:
            simpler = next(name for name in candidates if name.endswith("offsets"))
            if not explains(simpler, _MOST):
                return Cause("confusion", map=advised.name)
            advised = candidates[simpler]
        fix, without = advised, advised.name.replace("offsets", "temperature")
        tempered = not MILD[0] <= fix.map.temperature / used.temperature <= MILD[1]
        if fix.map.offsets and explains(without, _NEARLY_ALL):
            fix = candidates[without]
        # With a temperature far from 1, a sigmoid is only a slightly better curve, and no cause.
        if tempered and fix.name == "sigmoid_temperature" and explains("temperature", _NEARLY_ALL):
            fix = candidates["temperature"]
        if (reading := fix.map.reading) != used.reading:
            code = _READING_CAUSES.get((reading, used.reading), "softmax_logits")
            rival = candidates.get("temperature", fix)
            fits_too = losses[rival.name] - losses[fix.name] <= MARGIN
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
