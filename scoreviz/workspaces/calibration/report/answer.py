"""The answer to a user's three questions: is my map wrong, what should I use, and why?"""

from typing import NamedTuple

from scoreviz.core.findings import Severity
from scoreviz.model.calibration.advice.cause import Cause
from scoreviz.model.calibration.classes.verdict import ClassVerdict
from scoreviz.model.calibration.decisions import Decisions
from scoreviz.model.calibration.verdict import Verdict
from scoreviz.notation import text
from scoreviz.workspaces.calibration.report.sentences import notes, reason, rows_text

TITLES: dict[str, tuple[Severity, str]] = {
    "calibrated": ("ok", "Calibrated."),
    "miscalibrated": ("warning", "Miscalibrated."),
    "cannot_tell": ("info", "Cannot tell."),
}
_MOSTLY = 0.7  # the share of the error that must go one way for the gist to say so
_LINK_CAUSES = {
    "log_probability": "These scores behave like the logarithms of probabilities.",
    "double_sigmoid": "They behave like probabilities that went through a sigmoid once too often.",
    "identity": "These scores behave like probabilities as they stand.",
    "logistic": "These scores behave like plain log-odds.",
    "exponential": "These scores behave like half-log-odds, as from an exponential loss.",
    "linear": "These scores behave like 2p − 1, as from a squared loss.",
}


class Answer(NamedTuple):
    """Whole sentences, but for `formula`. Each is empty where there is nothing to say."""

    severity: Severity  # "ok" only if the map in use is right
    title: str  # Miscalibrated.
    gist: str  # These probabilities are too high.
    amount: str  # They are off by 0.161 on average, and by up to 0.34.
    fix: str  # The fix is σ(logit p − 1.41).
    formula: str  # σ(logit p − 1.41)
    cause: str  # The odds are 4.1 times too large: a class weight, or undersampling?
    reading: str  # which map was judged, and whether that was assumed
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        parts = self.title, self.gist, self.amount, self.fix, self.cause, self.reading
        return " ".join(filter(None, parts))


def answer(verdict: Verdict) -> Answer:
    """The verdict in words, for the window and the terminal alike."""
    severity, title = TITLES[verdict.status]
    return Answer(
        severity=severity,
        title=title,
        gist=_gist(verdict),
        amount=amount_sentence(verdict),
        fix=fix_sentence(verdict),
        formula=text.formula_plain(verdict.candidate(None).map.formula)
        if verdict.needs_fix
        else "",
        cause=_cause(verdict, verdict.cause) if verdict.cause else reason(verdict) or "",
        reading=_reading(verdict),
        notes=tuple(notes(verdict)),
    )


def _gist(verdict: Verdict) -> str:
    gap = verdict.gap
    if verdict.status == "calibrated":
        return "These probabilities match the labels."
    if verdict.status == "cannot_tell" or gap is None:
        if verdict.obstacle in ("few_scores", "separation", "no_signal", "reversed"):
            return "These scores cannot be judged."
        return "These rows neither confirm nor reject the probabilities."
    if abs(gap.bias) >= max(_MOSTLY * gap.mean, abs(gap.spread)):
        return f"These probabilities are too {'high' if gap.bias > 0 else 'low'}."
    if abs(gap.spread) >= _MOSTLY * gap.mean:
        return f"These probabilities are too {'extreme' if gap.spread > 0 else 'timid'}."
    return "These probabilities are too high in places and too low in others."


def amount_sentence(verdict: Verdict | ClassVerdict) -> str:
    if (error := verdict.error) is None:
        return ""
    if verdict.status == "miscalibrated":
        mean, largest = text.number(error), f"{verdict.largest_error:#.2g}"
        return f"They are off by {mean} on average, and by up to {largest}."
    size = f"{error:.3f}" if error >= 0.001 else "under 0.001"
    if verdict.status == "calibrated":
        return f"Their mean error is estimated at {size}."
    return f"Their mean error is estimated at {size}, but it takes more rows to be sure."


def fix_sentence(verdict: Verdict | ClassVerdict, *, partial: bool = False) -> str:
    if verdict.advised is None:
        return "No map can be advised."
    if verdict.status == "calibrated":
        return "Nothing needs to change."
    if not verdict.needs_fix:
        return "No other map is likely to do better."
    formula = text.formula_plain(verdict.candidate(None).map.formula)
    if verdict.status == "miscalibrated":
        return f"{'A partial' if partial else 'The'} fix is {formula}."
    return f"The best guess from these rows is {formula}."


def _reading(verdict: Verdict) -> str:
    formula = text.formula_plain(verdict.in_use.map.formula)
    how = "as probabilities" if verdict.using == "identity" else f"with {formula}"
    return f"{'This assumes that you read' if verdict.assumed else 'You read'} the scores {how}."


def _cause(verdict: Verdict, cause: Cause) -> str:
    title = text.in_sentence(verdict.candidate(cause.link).map.title) if cause.link else ""
    if cause.code == "link":
        return _LINK_CAUSES.get(cause.link or "", f"These scores behave like a {title} loss's.")
    if cause.link:
        how = cause.code.capitalize()
        return (
            f"{how}, as if by a temperature of {cause.temperature:.3g}. The {title} link fits too."
        )
    if cause.share:
        return f"Saturation: {cause.share:.0%} of the scores have rounded to exactly 0 or 1."
    odds, temperature = cause.odds or 1, f"{cause.temperature or 1:.3g}"
    factor = max(odds, 1 / odds)
    size = (
        f"{factor:.{2 if 1.5 < factor < 99 else 3}g} times too {'large' if odds > 1 else 'small'}"
    )
    return {
        "odds": f"The odds are {size}: a class weight, or undersampling?",
        "overconfident": f"Overconfident, as if by a temperature of {temperature}: overfitting?",
        "underconfident": f"Underconfident, as if by a temperature of {temperature}: "
        "strong regularisation, or early stopping?",
        "half_log_odds": "They behave like half-log-odds read with σ(t), as from an exponential "
        f"loss: the temperature is {temperature}.",
        "slope_and_odds": f"The log-odds need a temperature of {temperature}, and the odds are "
        f"then still {size}.",
    }[cause.code]


def decisions_sentence(found: Decisions) -> str:
    """What changes at a threshold."""
    now, fixed = (
        "none" if cut is None else text.number(cut) for cut in (found.cut_now, found.cut_fixed)
    )
    start = f"At a threshold of {found.threshold:g}, the cut on the score"
    if not found.changed:
        return f"{start} is {fixed}, and no decision changes."
    ways = (found.to_positive, "positive"), (found.to_negative, "negative")
    changes = text.listed([f"{rows_text(count)} to {side}" for count, side in ways if count])
    return f"{start} moves from {now} to {fixed}, which turns {changes}."
