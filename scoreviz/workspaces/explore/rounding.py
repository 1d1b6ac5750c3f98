"""The effect of a floating-point type on the reported probability, as text and plain values."""

import math
from typing import Any, NamedTuple

import numpy as np

from scoreviz.model.analysis import Analysis
from scoreviz.model.functions import sigmoid
from scoreviz.model.links.rounding import Precision
from scoreviz.model.minimizer import Unique, strict_json
from scoreviz.model.saturation import SaturationPoint, saturates, saturation_point
from scoreviz.notation import text

_LOG_ODDS_OF_A_TAIL = 12  # beyond this, η or 1 − η is written with an exponent


class RoundingNote(NamedTuple):
    """What the finding about rounding says, and whether the report or the loss has saturated."""

    saturated: bool
    gist: str
    detail: str


def _edges(analysis: Analysis) -> dict[str, SaturationPoint | None]:
    if (precision := analysis.scene.precision) is None:
        return {}
    return {
        name: saturation_point(analysis.pair, precision, end)
        for name, end in (("one", 1), ("zero", 0))
    }


def _eta_text(log_odds: float) -> str:
    """Write the η that has these log-odds, which may be too near 0 or 1 for any float."""
    if abs(log_odds) < _LOG_ODDS_OF_A_TAIL:
        return text.probability(float(sigmoid(np.array(log_odds))))
    exponent, digits = divmod(-abs(log_odds) / math.log(10), 1)
    mantissa, carried = f"{10**digits:.2e}".split("e")
    small = f"{mantissa}e−{-int(exponent) - int(carried):.6g}"
    return f"1 − {small}" if log_odds > 0 else small


def _relation(side: int) -> str:
    return "≥" if side > 0 else "≤"


def scores_of(found: SaturationPoint) -> str:
    """Write the scores that are reported as exactly 0 or 1, as in 't ≥ 17.329'."""
    near_one = 0 < 1 - abs(found.score) < 1e-3  # where a clipped link ends
    size = text.probability(abs(found.score)) if near_one else text.trimmed(abs(found.score))
    if found.score < 0:
        size = f"−({size})" if " " in size else f"−{size}"
    return f"t {_relation(found.side)} {size}"


def etas_of(found: SaturationPoint) -> str:
    """Write the η that have those scores, as in 'η ≥ 1 − 2.98e−8', or nothing if none do."""
    if found.eta is None:
        return ""
    if math.isinf(found.log_odds):
        return "every η"
    return f"η {_relation(found.eta_side)} {_eta_text(found.log_odds)}"


def _where(found: SaturationPoint) -> str:
    return f"{scores_of(found)} ({etas_of(found) or 'past the best scores'})"


def edge_rows(analysis: Analysis) -> list[tuple[str, str]]:
    """Return the rows on saturation for the table that `explain` prints."""
    return [(f"reaches {e.end} for", _where(e)) for e in _edges(analysis).values() if e]


def _edges_sentence(analysis: Analysis) -> str:
    parts = [f"{found.end} for {_where(found)}" for found in _edges(analysis).values() if found]
    if not parts:
        return "No finite score is reported as 0 or 1." if analysis.pair.link else ""
    return f"The report reaches {', and '.join(parts)}."


def loss_text(value: float) -> str:
    """Write a loss that may be infinite or undefined."""
    return "an undefined amount" if math.isnan(value) else text.number(value).lstrip("+")


def _broken_steps(analysis: Analysis, precision: Precision) -> RoundingNote | None:
    """Report a typed loss that is finite at the probe, but not in this floating-point type."""
    if (score := analysis.scene.probe) is None or not (steps := analysis.probe(score).stepwise):
        return None
    exact = map(float, analysis.loss.terms(score))
    for whom, rounded, true in zip(("positive", "negative"), steps[1:], exact, strict=True):
        if math.isfinite(true) and not math.isfinite(rounded):
            gist = (
                f"In {precision} a {whom} at t = {text.trimmed(score)} costs {loss_text(rounded)}."
            )
            detail = (
                f"That is the formula worked step by step; its exact value is {loss_text(true)}."
            )
            return RoundingNote(True, gist, detail)
    return None


def _saturated(analysis: Analysis, precision: Precision) -> RoundingNote | None:
    link, best, probe = analysis.pair.link, analysis.minimizer, analysis.scene.probe
    scores = {
        "the best score": best.score if isinstance(best, Unique) else None,
        "the probe": probe,
    }
    for name, score in scores.items():
        if link and score is not None and saturates(link, precision, score):
            end = float(precision.report(link, score))
            gist = f"In {precision} {name} is reported as exactly {end:.0f}."
            return RoundingNote(
                True, gist, "All scores out here tie, so rank on the scores themselves."
            )
    return None


def rounding_note(analysis: Analysis) -> RoundingNote | None:
    """Return what there is to say about the scene's precision, or None if it is exact."""
    if (precision := analysis.scene.precision) is None:
        return None
    where = _edges_sentence(analysis)
    if found := _broken_steps(analysis, precision) or _saturated(analysis, precision):
        return found._replace(detail=f"{where} {found.detail}".strip())
    if not where:
        return None
    rounded, exact = analysis.probability, analysis.unrounded.probability
    if rounded is None or exact is None or rounded == exact:
        return RoundingNote(False, f"Rounding to {precision} leaves this report as it is.", where)
    threshold = float(analysis.scene.threshold)
    if (rounded > threshold) != (exact > threshold):
        where += " Here rounding takes the report across the threshold, and changes the decision."
    gist = f"Rounding to {precision} moves this report by {text.number(abs(rounded - exact))}."
    return RoundingNote(False, gist, where)


def saturation_of(analysis: Analysis) -> dict[str, Any] | None:
    """Return the value of `Explanation.saturation`."""

    def plain(found: SaturationPoint) -> dict[str, Any]:
        log_odds = None if found.eta is None else strict_json(found.log_odds)
        return {"score": found.score, "side": found.side, "eta": found.eta, "log_odds": log_odds}

    return {name: found and plain(found) for name, found in _edges(analysis).items()} or None


def stepwise_of(analysis: Analysis) -> dict[str, Any] | None:
    """Return the value of `Explanation.stepwise`."""
    if (score := analysis.scene.probe) is None or not (steps := analysis.probe(score).stepwise):
        return None
    positive, negative = (None if math.isnan(value) else value for value in steps[1:])
    return {"score": score, "positive": positive, "negative": negative}
