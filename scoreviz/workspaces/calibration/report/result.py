"""A verdict as a Python value, as terminal text and as JSON."""

import textwrap
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from numpy.typing import ArrayLike

from scoreviz.core.console import prints_anywhere
from scoreviz.model.calibration.decisions import decisions
from scoreviz.model.calibration.verdict import Verdict
from scoreviz.model.functions import Floats
from scoreviz.model.minimizer import strict_json
from scoreviz.plotting.export.drawable import Drawable
from scoreviz.workspaces.calibration.map_file import ScoreMap, path_of, save_map
from scoreviz.workspaces.calibration.report.answer import Answer, answer, decisions_sentence
from scoreviz.workspaces.calibration.report.sentences import (
    COLUMNS,
    cost_sentence,
    counts_sentence,
    fix_line,
    likeness,
    line_sentence,
    notes,
    reason,
    table_rows,
)


@prints_anywhere
@dataclass(frozen=True)
class ScoreCheck(Drawable):
    """What `scoreviz.check_scores` returns. `print` it, or take `to_dict()` for JSON."""

    rows: int
    positives: int
    skipped: int
    effective_rows: float
    using: str
    status: str
    error: float | None
    largest_error: float | None
    ece: float
    cause: dict[str, Any] | None
    summary: str
    decisions: dict[str, Any] | None
    verdict: str
    links: list[str]
    reason: str | None
    answer: str
    auc: float | None
    slope: float | None
    intercept: float | None
    slope_se: float | None
    intercept_se: float | None
    candidates: dict[str, dict[str, float | None]]
    map: str | None
    fix: str | None
    notes: list[str]
    _verdict: Verdict = field(repr=False, compare=False)

    def probabilities(self, scores: ArrayLike, map: str | None = None) -> Floats:
        """Scores, these or new ones, through the advised map or a named candidate.

        Args:
            scores: Of any shape. A NaN stays NaN.
            map: A key of `candidates`. By default, the map that this result advises.

        Returns:
            The probability of the positive class, in the shape of `scores`.

        Raises:
            InputError: If there is no such map, or it is for scores in [0, 1] and these are not.
        """
        return ScoreMap.of(self._verdict, map or self.map).probabilities(scores)

    def save_map(self, path: str | PathLike[str], map: str | None = None) -> None:
        """Save the advised map or a named candidate, for `load_map` and `scoreviz apply`.

        Args:
            path: The file to write, whose name ends in .json.
            map: A key of `candidates`. By default, the map that this result advises.

        Raises:
            InputError: If there is no such map, or the file cannot be written.
        """
        save_map(ScoreMap.of(self._verdict, map or self.map), path_of(path))

    def to_dict(self) -> dict[str, Any]:
        public = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        strict = {
            n: {k: v and strict_json(v) for k, v in c.items()} for n, c in self.candidates.items()
        }
        return public | {"candidates": strict}

    def __str__(self) -> str:
        verdict = self._verdict
        details = [
            cost_sentence(verdict, self.map),
            self.decisions["message"] if self.decisions else "",
            "" if self.reason else self.answer,
            line_sentence(verdict),
        ]
        changes = self.fix and self.map != verdict.in_use.name
        line = f"The {self.map} map in Python: {self.fix}" if changes else ""
        table = [list(COLUMNS), *table_rows(verdict).values()]
        return terminal_text(answer(verdict), details, table, line, counts_sentence(verdict))


def terminal_text(
    said: Answer, details: list[str], table: list[list[str]], python: str, counts: str
) -> str:
    """The answer first, then the rest in this order. Empty lines are left out."""
    first_width, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    lined_up = [
        "  ".join([name.ljust(first_width), *map(str.rjust, cells, widths)])
        for name, *cells in table
    ]
    first = [
        f"{said.title} {said.gist} {said.amount}",
        said.fix,
        said.cause,
        said.reading,
        *(f"⚠ {note}" for note in said.notes),
    ]
    blocks = [
        *([textwrap.fill(line, 100) for line in lines if line] for lines in (first, details)),
        lined_up,
        [python] if python else [],
        [f"{counts}."],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def score_check_of(
    verdict: Verdict, map_name: str | None = None, threshold: float | None = None
) -> ScoreCheck:
    """The result for the named or else the advised map, with what it changes at a threshold."""
    said, cause = answer(verdict), verdict.cause
    every = sorted((verdict.candidates | verdict.unlisted).values(), key=lambda c: c.log_loss)
    chosen = verdict.candidate(map_name) if map_name or verdict.advised else None
    slope, intercept, slope_se, intercept_se = verdict.platt or (None,) * 4
    return ScoreCheck(
        rows=verdict.rows,
        positives=verdict.positives,
        skipped=verdict.skipped,
        effective_rows=verdict.pool.count,
        using=verdict.using,
        status=verdict.status,
        error=verdict.error,
        largest_error=verdict.largest_error,
        ece=verdict.in_use.ece,
        cause=cause._asdict() | {"message": said.cause} if cause else None,
        summary=said.summary,
        decisions=None
        if threshold is None or not chosen
        else _decided(verdict, chosen.name, threshold),
        verdict=verdict.kind,
        links=list(verdict.links),
        reason=reason(verdict),
        answer=likeness(verdict),
        auc=verdict.auc,
        slope=slope,
        intercept=intercept,
        slope_se=slope_se,
        intercept_se=intercept_se,
        candidates={
            c.name: {
                "log_loss": c.log_loss,
                "excess_log_loss": verdict.excess(c),
                "brier": c.brier,
                "miscalibration": c.miscalibration,
                "discrimination": c.discrimination,
                "uncertainty": c.uncertainty,
                "contradicted": c.contradicted,
                "ece": c.ece,
                "out_of_fold_log_loss": c.out_of_fold,
            }
            for c in every
        },
        map=chosen.name if chosen else None,
        fix=fix_line(chosen) if chosen else None,
        notes=notes(verdict),
        _verdict=verdict,
    )


def _decided(verdict: Verdict, name: str, threshold: float) -> dict[str, Any]:
    found = decisions(verdict, name, float(threshold))
    more = {
        "band": list(found.band),
        "changed": found.changed,
        "message": decisions_sentence(found),
    }
    return found._asdict() | more
