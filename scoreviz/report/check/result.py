"""A verdict as a Python value, as terminal text and as JSON."""

import textwrap
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scoreviz.check.maps import OF_PROBABILITIES
from scoreviz.check.verdict import Verdict
from scoreviz.core.errors import InputError
from scoreviz.model.functions import Floats
from scoreviz.model.minimizer import strict_json
from scoreviz.report.check.sentences import (
    COLUMNS,
    HEADLINES,
    answer,
    cost_sentence,
    counts_sentence,
    fix_line,
    line_sentence,
    notes,
    reason,
    table_rows,
)


@dataclass(frozen=True)
class ScoreCheck:
    """What `scoreviz.check_scores` returns. `print` it, or take `to_dict()` for JSON."""

    rows: int
    positives: int
    skipped: int
    verdict: str
    links: list[str]
    reason: str | None
    answer: str
    auc: float | None
    slope: float | None
    intercept: float | None
    slope_se: float | None
    intercept_se: float | None
    candidates: dict[str, dict[str, float]]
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
        chosen, given = self._verdict.candidate(map or self.map), np.asarray(scores, float)
        unit_only = chosen.name in OF_PROBABILITIES and self._verdict.pool.in_unit
        if unit_only and ((given < 0) | (given > 1)).any():
            raise InputError(f"This {chosen.name} map is for scores in [0, 1], like those checked.")
        return chosen.map.probability(given)

    def to_dict(self) -> dict[str, Any]:
        public = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        strict = {n: {k: strict_json(v) for k, v in c.items()} for n, c in self.candidates.items()}
        return public | {"candidates": strict}

    def __str__(self) -> str:
        verdict = self._verdict
        rows = [list(COLUMNS), *table_rows(verdict).values()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = [
            "  ".join(
                [
                    row[0].ljust(widths[0]),
                    *(c.rjust(w) for c, w in zip(row[1:], widths[1:], strict=True)),
                ]
            )
            for row in rows
        ]
        sentences = [
            f"{HEADLINES[self.verdict]}. {self.answer}",
            line_sentence(verdict),
            cost_sentence(verdict, self.map),
            *(f"⚠ {note}" for note in self.notes),
        ]
        blocks = [
            [textwrap.fill(sentence, 100) for sentence in sentences if sentence],
            table,
            [f"The {self.map} map in Python: {self.fix}"] if self.fix else [],
            [f"{counts_sentence(verdict)}."],
        ]
        return "\n\n".join("\n".join(block) for block in blocks if block)


def score_check_of(verdict: Verdict, map_name: str | None = None) -> ScoreCheck:
    chosen = verdict.candidate(map_name) if map_name or verdict.advised else None
    slope, intercept, slope_se, intercept_se = verdict.platt or (None,) * 4
    return ScoreCheck(
        rows=verdict.pool.count,
        positives=verdict.pool.positive_count,
        skipped=verdict.skipped,
        verdict=verdict.kind,
        links=list(verdict.links),
        reason=reason(verdict),
        answer=answer(verdict),
        auc=verdict.auc,
        slope=slope,
        intercept=intercept,
        slope_se=slope_se,
        intercept_se=intercept_se,
        candidates={
            name: {
                "log_loss": c.log_loss,
                "excess_log_loss": verdict.excess(c),
                "brier": c.brier,
                "miscalibration": c.miscalibration,
                "discrimination": c.discrimination,
                "uncertainty": c.uncertainty,
                "contradicted": c.contradicted,
            }
            for name, c in verdict.candidates.items()
        },
        map=chosen.name if chosen else None,
        fix=fix_line(chosen) if chosen else None,
        notes=notes(verdict),
        _verdict=verdict,
    )
