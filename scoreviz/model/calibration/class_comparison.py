"""Tries every map of K classes on the rows. A fitted one is measured out of fold."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import log_softmax

from scoreviz.core.progress import Progress
from scoreviz.model.calibration.class_maps import MASKED, ClassMap, as_block
from scoreviz.model.calibration.class_metrics import (
    ByRow,
    ClassCandidate,
    FittedMap,
    Folds,
    measure,
)
from scoreviz.model.calibration.class_scores import USABLE, ScoreKind, find_zeros
from scoreviz.model.calibration.dataset import Dataset
from scoreviz.model.calibration.result import IN_USE
from scoreviz.model.calibration.rule import MARGIN
from scoreviz.model.calibration.softmax_fit import SoftmaxFitter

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
