"""A verdict on K classes as a Python value, as terminal text and as JSON."""

import math
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from numpy.typing import ArrayLike

from scoreviz.core.console import prints_anywhere
from scoreviz.model.calibration.classes.contest import ClassCandidate
from scoreviz.model.calibration.classes.verdict import ClassVerdict
from scoreviz.model.calibration.classes.worst import worst_predictions
from scoreviz.model.functions import Floats
from scoreviz.model.minimizer import strict_json
from scoreviz.plotting.export.drawable import Drawable
from scoreviz.workspaces.calibration.map_file import path_of, save_map
from scoreviz.workspaces.calibration.report.classes import sentences
from scoreviz.workspaces.calibration.report.classes.answer import answer, reason
from scoreviz.workspaces.calibration.report.result import terminal_text

_WORST_LISTED = 10
_LONGEST_LINE = 600  # of Python, in the terminal


@prints_anywhere
@dataclass(frozen=True)
class ClassCheck(Drawable):
    """What `scoreviz.check_scores` returns for K classes. `print` it, or take `to_dict()`."""

    rows: int
    classes: int
    class_names: list[str]
    skipped: int
    effective_rows: float
    input: str
    using: str
    status: str
    error: float | None
    largest_error: float | None
    accuracy: float
    confidence: float
    log_loss: float
    ece: float
    temperature: float | None
    offsets: list[float] | None
    cause: dict[str, Any] | None
    summary: str
    reason: str | None
    worst_classes: list[dict[str, Any]]
    candidates: dict[str, dict[str, Any]]
    map: str | None
    fix: str | None
    notes: list[str]
    _verdict: ClassVerdict = field(repr=False, compare=False)

    def probabilities(self, scores: ArrayLike, map: str | None = None) -> Floats:
        """Rows of scores, these or new ones, through the advised map or a named candidate.

        Args:
            scores: Of shape (n, K) or (K,). A row with a NaN gives a row of NaN.
            map: A key of `candidates`. By default, the map that this result advises.

        Returns:
            Each class's probability, in the shape of `scores`.

        Raises:
            InputError: If there is no such map, or the scores are of another kind or number.
        """
        return self._verdict.candidate(map or self.map).map.probabilities(scores)

    def save_map(self, path: str | PathLike[str], map: str | None = None) -> None:
        """Save the advised map or a named candidate, for `load_map` and `scoreviz apply`.

        Args:
            path: The file to write, whose name ends in .json.
            map: A key of `candidates`. By default, the map that this result advises.

        Raises:
            InputError: If there is no such map, or the file cannot be written.
        """
        save_map(self._verdict.candidate(map or self.map).map, path_of(path))

    def to_dict(self) -> dict[str, Any]:
        public = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        strict = {name: _strict(figures) for name, figures in self.candidates.items()}
        return _strict(public) | {"candidates": strict}

    def __str__(self) -> str:
        verdict, line = self._verdict, ""
        if self.fix and self.map != verdict.in_use.name:
            line = f"The {self.map} map in Python: {self.fix}"
            if len(self.fix) > _LONGEST_LINE:
                line = f"The {self.map} map is too long to print. Save it, or see 'fix' in JSON."
        details = [
            sentences.confidence_sentence(verdict),
            sentences.worst_sentence(verdict),
            sentences.cost_sentence(verdict, self.map),
        ]
        table = [list(sentences.COLUMNS), *sentences.table_rows(verdict).values()]
        counts = sentences.counts_sentence(verdict)
        return terminal_text(answer(verdict), details, table, line, counts)


def _strict(figures: dict[str, Any]) -> dict[str, Any]:
    return {
        key: strict_json(value) if isinstance(value, float) and math.isinf(value) else value
        for key, value in figures.items()
    }


def class_check_of(verdict: ClassVerdict, map_name: str | None = None) -> ClassCheck:
    """The result for the named or else the advised map."""
    said, cause, now = answer(verdict), verdict.cause, verdict.in_use.scored
    chosen = verdict.candidate(map_name) if map_name or verdict.advised else None
    return ClassCheck(
        rows=verdict.rows,
        classes=len(verdict.names),
        class_names=list(verdict.names),
        skipped=verdict.skipped,
        effective_rows=verdict.effective_rows,
        input=verdict.survey.takes,
        using=verdict.using,
        status=verdict.status,
        error=verdict.error,
        largest_error=verdict.largest_error,
        accuracy=now.accuracy,
        confidence=now.confidence,
        log_loss=now.log_loss,
        ece=now.ece,
        temperature=verdict.temperature,
        offsets=list(chosen.map.offsets) if chosen and chosen.map.offsets else None,
        cause=cause._asdict() | {"message": said.cause} if cause else None,
        summary=said.summary,
        reason=reason(verdict),
        worst_classes=[_class(verdict, k) for k in worst_predictions(verdict, _WORST_LISTED)],
        candidates={name: _figures(each) for name, each in verdict.candidates.items()},
        map=chosen.name if chosen else None,
        fix=sentences.fix_line(chosen) if chosen else None,
        notes=list(said.notes),
        _verdict=verdict,
    )


def _class(verdict: ClassVerdict, index: int) -> dict[str, Any]:
    groups, total = verdict.in_use.scored.by_prediction, verdict.effective_rows
    return {
        "class": verdict.names[index],
        "predicted_share": float(groups.rows[index] / total),
        "confidence": float(groups.scores[index]),
        "accuracy": float(groups.positives[index] / groups.rows[index]),
        "share": float(verdict.counts[index] / total),
        "mean_probability": float(verdict.in_use.scored.shares[index]),
    }


def _figures(candidate: ClassCandidate) -> dict[str, Any]:
    scored = candidate.scored
    return {
        "log_loss": scored.log_loss if candidate.own_log_loss is None else candidate.own_log_loss,
        "out_of_fold_log_loss": scored.log_loss if candidate.parameters else None,
        "brier": scored.brier,
        "ece": scored.ece,
        "accuracy": scored.accuracy,
        "confidence": scored.confidence,
        "temperature": candidate.map.temperature,
        "contradicted": candidate.contradicted,
    }
