"""Tries every map on the rows. A fitted one is scored out of fold."""

import math
from dataclasses import replace
from typing import NamedTuple

from scoreviz.core.progress import Progress
from scoreviz.model.calibration.classes.fitting import Fitted, Fitter
from scoreviz.model.calibration.classes.folds import FOLDS, Folds
from scoreviz.model.calibration.classes.maps import ClassMap
from scoreviz.model.calibration.classes.scoring import ByRow, Scored, score
from scoreviz.model.calibration.classes.survey import Survey, Using
from scoreviz.model.calibration.classes.zeros import find_zeros
from scoreviz.model.calibration.fitting.maps import IN_USE
from scoreviz.model.calibration.fitting.rule import MARGIN

SAMPLE_CELLS = 2_000_000  # enough to choose a reading, and a stand-in for zeros
_ROUNDS_FOR_ZEROS = 4
_TITLES = {
    "softmax": "softmax",
    "identity": "as they stand",
    "sigmoid": "a sigmoid each",
    "logit": "softmax of their logits",
    "softmax_twice": "second softmax undone",
}


class ClassCandidate(NamedTuple):
    name: str
    map: ClassMap  # which never gives 0 or 1
    parameters: int  # that were fitted. If there are any, `scored` is out of fold
    scored: Scored
    own_log_loss: float | None = None  # of a fitted map, on the rows that it was fitted to
    contradicted: int = 0  # rows whose label the map in use gives no chance


class ClassCalibratorComparison:
    """`candidates` runs from the map in use to the least simple."""

    def __init__(
        self, dealt: Folds, names: tuple[str, ...], found: Survey, using: Using, progress: Progress
    ) -> None:
        self._dealt, self._names, self._takes = dealt, names, found.takes
        self.candidates: dict[str, ClassCandidate] = {}
        self.by_row: dict[str, ByRow] = {}
        self._zeros = {
            reading: find_zeros(dealt, found, reading, progress)
            for reading in {using.reading, *found.readings().values()}
        }
        self._plain = {name: self._plain_map(name, how) for name, how in found.readings().items()}
        self.in_use = self._add_in_use(using, progress.part(0, 0.5))
        for name, plain in self._plain.items():
            if name not in self.candidates:
                self._add(name, Fitted(plain, (plain,) * FOLDS), 0, progress.part(0.5, 1))

    def _plain_map(self, name: str, reading: str) -> ClassMap:
        least = self._zeros[reading].least_log()
        return ClassMap(self._names, self._takes, reading, least_log=least, title=_TITLES[name])

    def _add_in_use(self, using: Using, progress: Progress) -> ClassCandidate:
        """Its figures are of the map just as it is used. The rule forgives rounding to 0."""
        name, kept = using.name, self._plain_map(using.name, using.reading)
        zeros = self._zeros[using.reading]
        if using.temperature != 1:
            name, least = IN_USE, zeros.least_log(using.temperature)
            kept = replace(kept, temperature=using.temperature, least_log=least, title="in use")
        exact = replace(kept, least_log=None, even_share=0)
        scored, self.by_row[name] = score(self._dealt, (exact,) * FOLDS, progress.part(0, 0.5))
        if zeros.contradicted:
            scored = scored._replace(log_loss=math.inf)
            if zeros.may_be_rounded:
                forgiven = score(self._dealt, (kept,) * FOLDS, progress.part(0.5, 1))[0]
                scored = scored._replace(capped_loss=forgiven.capped_loss)
        self.candidates[name] = ClassCandidate(name, kept, 0, scored, None, zeros.contradicted)
        return self.candidates[name]

    def _add(self, name: str, fitted: Fitted, parameters: int, progress: Progress) -> None:
        scored, self.by_row[name] = score(self._dealt, fitted.by_fold, progress)
        self.candidates[name] = ClassCandidate(
            name, fitted.map, parameters, scored, fitted.log_loss
        )

    def add_fits(self, progress: Progress) -> None:
        """A temperature for the usual reading, and both it and offsets for the best one."""
        sample = self._dealt.thinned(SAMPLE_CELLS)
        self._plain = {
            name: self._settled(each, sample, progress) for name, each in self._plain.items()
        }
        usual, best = next(iter(self._plain)), self._best_reading(sample, progress)
        if best != usual:
            self._fit(usual, "", progress.part(0, 0.3), offsets=False)
        start, prefix = (0, "") if best == usual else (0.3, f"{best}_")
        self._fit(best, prefix, progress.part(start, 1), offsets=True)

    def _settled(self, plain: ClassMap, sample: Folds, progress: Progress) -> ClassMap:
        """With the stand-in for zeros that suits its temperature. Each depends on the other."""
        zeros = self._zeros[plain.reading]
        for _ in range(0 if zeros.log_frequency is None else _ROUNDS_FOR_ZEROS):
            temperature = Fitter(sample, plain, progress).best_temperature
            plain = replace(plain, least_log=zeros.least_log(temperature))
        return plain

    def _best_reading(self, sample: Folds, progress: Progress) -> str:
        usual, *others = self._plain
        if not others:
            return usual
        losses = {
            name: Fitter(sample, plain, progress).loss + (0 if name == usual else MARGIN)
            for name, plain in self._plain.items()
        }
        return min(losses, key=losses.__getitem__)

    def _fit(self, name: str, prefix: str, progress: Progress, *, offsets: bool) -> None:
        plain = self._plain[name]

        def add(kind: str, fitted: Fitted, parameters: int, part: Progress) -> None:
            titled = replace(fitted.map, title=f"{plain.title}, {kind}" if prefix else kind)
            self._add(prefix + kind, fitted._replace(map=titled), parameters, part)

        fitter = Fitter(self._dealt, plain, progress)
        add("temperature", fitter.temperature(), 1, progress.part(0.25, 0.35))
        if offsets:
            fitted = fitter.offsets(progress.part(0.35, 0.9))
            add("offsets", fitted, len(self._names), progress.part(0.9, 1))
