"""What `scoreviz.check_scores` returns, and `scoreviz check` prints as text or as JSON."""

import math
import textwrap
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from scoreviz.core.console import for_console, prints_anywhere
from scoreviz.core.errors import InputError
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.calibrate import AnyCalibration
from scoreviz.model.calibration.diagrams import decisions
from scoreviz.model.calibration.logistic import Line
from scoreviz.model.calibration.multiclass import ClassCandidate, MulticlassCalibration
from scoreviz.model.calibration.result import Candidate
from scoreviz.model.functions import Floats
from scoreviz.plotting.export.drawable import PrintedResult
from scoreviz.workspaces.calibration import findings, summary
from scoreviz.workspaces.calibration.figure import check_figure
from scoreviz.workspaces.calibration.map_format import path_of, save_map
from scoreviz.workspaces.calibration.scene import CheckScene
from scoreviz.workspaces.calibration.score_map import ScoreMap

_CAUSE_KEYS = ("code", "temperature", "odds", "link", "share", "map", "temperature_fits_too")
_WORST_LISTED = 10
_LINE_WIDTH = 88
_LONGEST_PYTHON = 600  # characters of a map's line of Python, in the terminal


@prints_anywhere
@dataclass(frozen=True, kw_only=True)
class CheckResult(PrintedResult):
    """The result of any check. The manual's reference page defines each attribute.

    Print it for the answer, print `details()` for the table of maps too, or take `to_dict()`.
    """

    _figures: dict[str, Any]  # the attributes, which depend on the number of classes
    _calibration: AnyCalibration = field(repr=False, compare=False)

    def __post_init__(self) -> None:
        vars(self).update(self._figures)

    def __repr__(self) -> str:
        return f"CheckResult({', '.join(f'{k}={v!r}' for k, v in self._figures.items())})"

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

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
        return ScoreMap.of(self._calibration, name or self.map)

    def details(self) -> str:
        """Return the printed answer, followed by the table of every map that was tried."""
        calibration = self._calibration
        columns, rows = summary.table_of_maps(calibration)
        table = [list(columns), *rows]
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


def _printed(calibration: AnyCalibration, said: findings.Answer, figures: dict[str, Any]) -> str:
    """Return the answer with its notes, then any line of Python, and then the size of the data."""
    lines, name, python = [*said.paragraphs], figures["map"], ""
    if name and name != calibration.advised:
        lines.append(f"The map that you named is {summary.map_title(calibration, name)}.")
    if decided := figures.get("decisions"):
        lines.append(decided["message"])
    lines += [f"⚠ {note}" for note in figures["notes"]]
    if name and name != calibration.in_use_name:
        python = f"The {name} map in Python: {figures['fix']}"
        if len(figures["fix"]) > _LONGEST_PYTHON:
            python = f"The {name} map is too long to print. Save it, or see 'fix' in the JSON."
    parts = _wrapped(lines), python, _wrapped(summary.facts(calibration))
    return "\n\n".join(filter(None, parts))


def check_result(
    calibration: AnyCalibration, map_name: str | None = None, threshold: float | None = None
) -> CheckResult:
    """Return the result for the named or else the advised map, and its effect at a threshold."""
    name = calibration.candidate(map_name).name if map_name else calibration.advised
    said, error, cause = findings.Answer(calibration), calibration.error, calibration.cause
    figures = {
        "rows": calibration.rows,
        "skipped": calibration.dataset.skipped,
        "effective_rows": calibration.effective_rows,
        "using": calibration.using,
        "status": calibration.status,
        "error": error and error.mean,
        "error_interval": error and [error.low, error.high],
        "largest_error": error and error.largest,
        "remaining_error": calibration.remaining_error,
        "rows_needed": calibration.rows_needed,
        "ece": calibration.in_use and calibration.in_use.ece,
        "temperature": calibration.temperature,
        "cause": cause and {k: getattr(cause, k) for k in _CAUSE_KEYS} | {"message": said.cause},
        "summary": " ".join(said.paragraphs),
        "reason": findings.reason(calibration),
        "map": name,
        "fix": name and summary.python_line(calibration, name),
        "notes": findings.notes(calibration),
        "candidates": _candidates(calibration),
    }
    if isinstance(calibration, BinaryCalibration):
        figures |= _binary_figures(calibration, name, threshold)
    else:
        figures |= _multiclass_figures(calibration, name, threshold)
    text = _printed(calibration, said, figures)
    draw = partial(check_figure, calibration, "", CheckScene(threshold=threshold))
    return CheckResult(_text=text, _figure_spec=draw, _figures=figures, _calibration=calibration)


def _candidates(calibration: AnyCalibration) -> dict[str, dict[str, Any]]:
    """Return each map's figures by name, with the lowest log loss first."""
    every: list[Candidate[Any]] = [*calibration.candidates.values(), *calibration.unlisted.values()]
    base, found = next((each for each in every if each.name == "platt"), every[0]), {}
    for each in sorted(every, key=lambda each: each.log_loss):
        keys = ["log_loss", "brier", "ece", "contradicted"]
        if isinstance(each, ClassCandidate):
            keys += ["accuracy", "confidence"]
            more = {"temperature": each.map.temperature}
        else:
            keys += ["miscalibration", "discrimination", "uncertainty"]
            is_finite = math.isfinite(each.log_loss)
            more = {"excess_log_loss": each.log_loss - base.log_loss if is_finite else math.inf}
        figures = {key: getattr(each, key) for key in keys}
        found[each.name] = figures | more | {"out_of_fold_log_loss": each.out_of_fold}
    return found


def _binary_figures(
    calibration: BinaryCalibration, name: str | None, threshold: float | None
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
    if classes := len(calibration.dataset.top_class_of):
        accuracy, confidence = calibration.base_rate, calibration.mean_score
        figures |= {"classes": classes, "accuracy": accuracy, "confidence": confidence}
    return figures


def _multiclass_figures(
    calibration: MulticlassCalibration, name: str | None, threshold: float | None
) -> dict[str, Any]:
    class_names = calibration.dataset.class_names
    if threshold is not None:
        raise InputError(
            f"A threshold decides between two classes, and there are {len(class_names):,}. "
            "Name a positive class, to judge it against the rest."
        )
    offsets = name and calibration.candidate(name).map.offsets
    return {
        "classes": len(class_names),
        "class_names": list(class_names),
        "input": calibration.kind.takes,
        "accuracy": calibration.now.accuracy,
        "confidence": calibration.now.confidence,
        "log_loss": calibration.now.log_loss,
        "offsets": list(offsets) if offsets else None,
        "worst_classes": summary.worst_classes(calibration, _WORST_LISTED),
    }
