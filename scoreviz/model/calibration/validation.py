"""Which rows can be judged, whether they came from a file or from arrays."""

from collections.abc import Iterator, Sequence

import numpy as np

from scoreviz.core.errors import InputError
from scoreviz.model.calibration.pool import LARGEST_SCORE, Rows
from scoreviz.model.functions import Floats

HAIR = 1e-3  # how far rounding may carry a probability outside [0, 1]; float16 steps by 0.00098
PAIR_SLACK = 0.011  # two probabilities that add up to 1 may each be rounded to two decimals
WEIGHT_RULE = f"a weight must be from 0 to {LARGEST_SCORE:g}"


def first_huge_score(scores: Floats) -> int | None:
    """The place of the first finite score that is past the limit."""
    large = np.flatnonzero(np.abs(scores) > LARGEST_SCORE)
    return next(iter(large[np.isfinite(scores[large])][:1].tolist()), None)


def first_bad_weight(weights: Floats) -> int | None:
    return next(iter(np.flatnonzero((weights < 0) | (weights > LARGEST_SCORE))[:1].tolist()), None)


def count_rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def weight_notes(weights: Sequence[Floats]) -> Iterator[str]:
    """On the rows that their weights leave out."""
    if not any((each > 0).any() for each in weights) and any(map(len, weights)):
        raise InputError("Every row's weight is 0 or missing.")
    for kind, test in (("of 0", lambda each: each == 0), ("that is missing", np.isnan)):
        if count := sum(int(test(each).sum()) for each in weights):
            yield f"Left out {count_rows(count)} with a weight {kind}."


def usable_rows(rows: Rows) -> Rows:
    """Skip the rows with an infinite score, or with a weight that is 0 or missing, and say so."""
    scores, notes = (rows.positive, rows.negative), list(rows.notes)
    keep = [np.isfinite(each) for each in scores]
    if infinite := sum(np.count_nonzero(~each) for each in keep):
        wrong = int(np.isneginf(rows.positive).sum() + np.isposinf(rows.negative).sum())
        notes.append(
            f"Left out {count_rows(int(infinite))} with an infinite score"
            + (f": the model was certain and wrong on {wrong:,}." if wrong else ".")
        )
    if rows.weights:
        notes += weight_notes(rows.weights)
        keep = [kept & (each > 0) for kept, each in zip(keep, rows.weights, strict=True)]
    if not (dropped := sum(int(np.count_nonzero(~each)) for each in keep)):
        return rows
    weights = rows.weights and (rows.weights[0][keep[0]], rows.weights[1][keep[1]])
    return Rows(
        scores[0][keep[0]], scores[1][keep[1]], rows.skipped + dropped, tuple(notes), weights
    )


def onto_unit(rows: Rows) -> Rows | None:
    """The rows clipped to [0, 1], if they are probabilities that rounding has carried outside."""
    scores = rows.positive, rows.negative
    low = min(each.min(initial=np.inf) for each in scores)
    high = max(each.max(initial=-np.inf) for each in scores)
    # In proportion to the largest, so that raw scores of a tiny scale stay raw.
    if not (-HAIR * high <= low < 1 and high <= 1 + HAIR) or (low >= 0 and high <= 1):
        return None
    outside = sum(int(((each < 0) | (each > 1)).sum()) for each in scores)
    note = (
        f"The scores were read as probabilities, and clipped to [0, 1] in {count_rows(outside)} "
        f"where they lie outside it by at most {max(-low, high - 1):.2g}."
    )
    return rows._replace(
        positive=rows.positive.clip(0, 1),
        negative=rows.negative.clip(0, 1),
        notes=(*rows.notes, note),
    )
