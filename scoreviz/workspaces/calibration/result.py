"""What `scoreviz.check_scores` returns, and `scoreviz check` prints as text or as JSON."""

import math
import textwrap
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

from numpy.typing import ArrayLike

from scoreviz.core.console import for_console, prints_anywhere
from scoreviz.core.errors import InputError
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.calibrate import AnyCalibration
from scoreviz.model.calibration.class_metrics import ClassCandidate
from scoreviz.model.calibration.dataset import Dataset
from scoreviz.model.calibration.diagrams import decisions
from scoreviz.model.calibration.logistic import Line
from scoreviz.model.calibration.multiclass import MulticlassCalibration
from scoreviz.model.functions import Floats
from scoreviz.model.minimizer import strict_json
from scoreviz.plotting.export.drawable import Drawable
from scoreviz.workspaces.calibration import findings, summary
from scoreviz.workspaces.calibration.map_format import path_of, save_map
from scoreviz.workspaces.calibration.score_map import ScoreMap

_CAUSE_KEYS = ("code", "temperature", "odds", "link", "share", "map", "temperature_fits_too")
_WORST_LISTED = 10
_LINE_WIDTH = 88
_LONGEST_PYTHON = 600  # characters of a map's line of Python, in the terminal


@prints_anywhere
@dataclass(frozen=True, kw_only=True)
class CheckResult(Drawable):
    """The result of any check. The manual's reference page defines each attribute.

    Print it for the answer, print `details()` for the table of maps too, or take `to_dict()`.
    """

    rows: int
    skipped: int
    effective_rows: float
    using: str
    status: str
    error: float | None
    error_interval: list[float] | None
    largest_error: float | None
    remaining_error: float | None
    rows_needed: int | None
    ece: float | None
    temperature: float | None
    cause: dict[str, Any] | None
    summary: str
    reason: str | None
    map: str | None
    fix: str | None
    notes: list[str]
    candidates: dict[str, dict[str, Any]]
    _figures: dict[str, Any] = field(repr=False)  # the attributes for this number of classes
    _calibration: AnyCalibration = field(repr=False, compare=False)
    _dataset: Dataset = field(repr=False, compare=False)  # without its rows

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("_figures", ()):
            raise AttributeError(f"This check's result has no attribute '{name}'.")
        return self._figures[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._figures]

    def probabilities(self, scores: ArrayLike, map: str | None = None) -> Floats:
        """Put scores, these or new ones, through the advised map or a named candidate.

        Parameters
        ----------
        scores : array-like of shape (n,) or (n, K)
            Scores as `check_scores` took them. A missing score gives NaN.
        map : str, optional
            A key of `candidates`. By default, the map that this result advises.

        Returns
        -------
        numpy.ndarray
            Probabilities in the shape of `scores`: the positive class's for one score a row, and
            else each class's, so that a row adds up to 1.

        Raises
        ------
        InputError
            If there is no such map, or the scores are of another kind or number than it takes.
        """
        return self._score_map(map).probabilities(scores)

    def save_map(self, path: str | PathLike[str], map: str | None = None) -> None:
        """Save the advised map or a named candidate, for `load_map` and `scoreviz apply`.

        Parameters
        ----------
        path : str or path-like
            The file to write, whose name ends in .json.
        map : str, optional
            A key of `candidates`. By default, the map that this result advises.

        Raises
        ------
        InputError
            If there is no such map, or the file cannot be written.
        """
        save_map(self._score_map(map), path_of(path))

    def _score_map(self, name: str | None) -> ScoreMap:
        return ScoreMap.of(self._calibration, self._dataset, name or self.map)

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes as strict JSON values, in which infinity is 'inf'."""
        values = vars(self) | self._figures
        return {key: _strict(each) for key, each in values.items() if not key.startswith("_")}

    def __str__(self) -> str:
        calibration = self._calibration
        lines = findings.answer(calibration).paragraphs
        if self.map and self.map != calibration.advised:
            lines.append(f"The map that you named is {summary.map_title(calibration, self.map)}.")
        if decided := self._figures.get("decisions"):
            lines.append(decided["message"])
        lines += [f"⚠ {note}" for note in self.notes]
        facts = _wrapped(summary.facts(calibration, self._dataset))
        return "\n\n".join(filter(None, [_wrapped(lines), self._python(), facts]))

    def _python(self) -> str:
        if not self.fix or self.map == self._calibration.in_use_name:
            return ""
        if len(self.fix) > _LONGEST_PYTHON:
            return f"The {self.map} map is too long to print. Save it, or see 'fix' in the JSON."
        return f"The {self.map} map in Python: {self.fix}"

    def details(self) -> str:
        """Return the printed answer, followed by the table of every map that was tried."""
        calibration = self._calibration
        table = [list(summary.table_columns(calibration)), *summary.table_rows(calibration)]
        first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
        lines = [
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in table
        ]
        sentences = _wrapped(summary.detail_sentences(calibration))
        return for_console("\n\n".join([str(self), "\n".join(lines), sentences]))


def _wrapped(paragraphs: list[str]) -> str:
    return "\n".join(
        textwrap.fill(each, _LINE_WIDTH, break_on_hyphens=False) for each in paragraphs
    )


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(each) for key, each in value.items()}
    return strict_json(value) if isinstance(value, float) and math.isinf(value) else value


def check_result(
    calibration: AnyCalibration,
    dataset: Dataset,
    map_name: str | None = None,
    threshold: float | None = None,
) -> CheckResult:
    """Return the result for the named or else the advised map, and its effect at a threshold."""
    name = calibration.candidate(map_name).name if map_name else calibration.advised
    said, error, cause = findings.answer(calibration), calibration.error, calibration.cause
    if isinstance(calibration, BinaryCalibration):
        figures = _binary_figures(calibration, dataset, name, threshold)
    elif threshold is None:
        figures = _multiclass_figures(calibration, name)
    else:
        raise InputError(
            f"A threshold decides between two classes, and there are {len(dataset.class_names):,}. "
            "Name a positive class, to judge it against the rest."
        )
    scores, y = dataset.scores[:0].copy(), dataset.y[:0].copy()
    message = {"message": said.cause}
    return CheckResult(
        rows=calibration.rows,
        skipped=dataset.skipped,
        effective_rows=calibration.effective_rows,
        using=calibration.using,
        status=calibration.status,
        error=error.mean if error else None,
        error_interval=[error.low, error.high] if error else None,
        largest_error=error.largest if error else None,
        remaining_error=calibration.remaining_error,
        rows_needed=calibration.rows_needed,
        ece=calibration.in_use.ece if calibration.in_use else None,
        temperature=calibration.temperature,
        cause={key: getattr(cause, key) for key in _CAUSE_KEYS} | message if cause else None,
        summary=" ".join(said.paragraphs),
        reason=findings.reason(calibration),
        map=name,
        fix=name and summary.python_line(calibration, name),
        notes=findings.notes(calibration, dataset),
        candidates=_candidates(calibration),
        _figures=figures,
        _calibration=calibration,
        _dataset=replace(dataset, scores=scores, y=y, weights=None),
    )


def _candidates(calibration: AnyCalibration) -> dict[str, dict[str, Any]]:
    """Return each map's figures by name, with the lowest log loss first."""
    found: dict[str, dict[str, Any]] = {}
    names = [*calibration.candidates, *calibration.unlisted]
    base = calibration.candidate("platt" if "platt" in names else names[0])
    for name in names:
        each, keys = calibration.candidate(name), ["log_loss", "brier", "ece", "contradicted"]
        if isinstance(each, ClassCandidate):
            keys += ["accuracy", "confidence"]
            more = {"temperature": each.map.temperature}
        else:
            keys += ["miscalibration", "discrimination", "uncertainty"]
            is_finite = math.isfinite(each.log_loss)
            more = {"excess_log_loss": each.log_loss - base.log_loss if is_finite else math.inf}
        figures = {key: getattr(each, key) for key in keys}
        found[name] = figures | more | {"out_of_fold_log_loss": each.out_of_fold}
    return dict(sorted(found.items(), key=lambda item: item[1]["log_loss"]))


def _binary_figures(
    calibration: BinaryCalibration, dataset: Dataset, name: str | None, threshold: float | None
) -> dict[str, Any]:
    decided = None
    if threshold is not None and name:
        found = decisions(calibration, name, float(threshold))
        decided = found._asdict() | {
            "band": found.band and list(found.band),
            "changed": found.changed,
            "message": findings.decisions_sentence(calibration, found),
        }
    figures = {
        "positives": calibration.positives,
        "decisions": decided,
        "verdict": calibration.kind,
        "links": list(calibration.links),
        "answer": findings.link_sentence(calibration),
        "auc": calibration.auc,
        **(calibration.platt._asdict() if calibration.platt else dict.fromkeys(Line._fields)),
    }
    if classes := len(dataset.top_class_of):
        accuracy, confidence = calibration.base_rate, calibration.mean_score
        figures |= {"classes": classes, "accuracy": accuracy, "confidence": confidence}
    return figures


def _multiclass_figures(calibration: MulticlassCalibration, name: str | None) -> dict[str, Any]:
    offsets = name and calibration.candidate(name).map.offsets
    return {
        "classes": len(calibration.class_names),
        "class_names": list(calibration.class_names),
        "input": calibration.kind.takes,
        "accuracy": calibration.now.accuracy,
        "confidence": calibration.now.confidence,
        "log_loss": calibration.now.log_loss,
        "offsets": list(offsets) if offsets else None,
        "worst_classes": summary.worst_classes(calibration, _WORST_LISTED),
    }
