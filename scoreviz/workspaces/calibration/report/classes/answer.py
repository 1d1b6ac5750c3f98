"""The three answers for K classes: is my map wrong, what should I use, and why?"""

import math

import numpy as np

from scoreviz.core.findings import DefinedReadout
from scoreviz.model.calibration.classes.verdict import (
    FEWEST_ROWS,
    MILD,
    ROWS_A_CLASS,
    ClassCause,
    ClassVerdict,
)
from scoreviz.notation import text
from scoreviz.workspaces.calibration.report.answer import (
    TITLES,
    Answer,
    amount_sentence,
    fix_sentence,
)
from scoreviz.workspaces.calibration.report.classes.sentences import class_name, notes
from scoreviz.workspaces.calibration.report.figures import LOG_LOSS

_ERROR = (
    "Mean error: the share of a row's probability that lies on the wrong classes, against the "
    "best fitted map, on average over the rows."
)
_ACCURACY = "Accuracy: the share of rows whose likeliest class is the true one."
_MOSTLY = 0.5  # the share of the error that the mean confidence must show for the gist to say so
_KINDS = {
    "logits": "logits",
    "probabilities": "probabilities",
    "percentages": "percentages",
    "log_probabilities": "log-probabilities",
}
_REASONS = {
    "few_rows": f"It takes at least {FEWEST_ROWS} rows to fit a map.",
    "one_class": "Every row has the same label.",
    "one_hot": "Every score is 0 or 1. Are these predicted classes?",
    "separation": "Every row is classified rightly, so a sharper map always fits better. Are "
    "these the training rows, or are the labels only predictions?",
    "weak_signal": "There are too few rows to show that the scores beat the base rates.",
    "no_signal": "The scores carry no signal: they predict no better than the base rates. Are "
    "the labels matched to the right columns, and does a higher score mean likelier?",
}
_LIKENESSES = {
    "sigmoid_each": "These scores behave like one-against-the-rest scores, with a sigmoid each.",
    "softmax_twice": "Softmax applied twice: these behave like probabilities that went through "
    "another softmax.",
    "softmax_logits": "These scores behave like the logits of a softmax, not like a sigmoid each.",
    "probabilities": "These scores behave like probabilities as they stand.",
    "zeros": "Classes that are given no chance at all do occur: votes, or coarse rounding?",
}


def answer(verdict: ClassVerdict) -> Answer:
    """The verdict in words, for the window and the terminal alike."""
    severity, title = TITLES[verdict.status]
    partial = verdict.left_over is not None
    unmended = partial and not verdict.needs_fix
    return Answer(
        severity=severity,
        title=title,
        gist=_gist(verdict),
        amount=amount_sentence(verdict),
        fix="None of the maps tried does better."
        if unmended
        else fix_sentence(verdict, partial=partial),
        formula=verdict.candidate(None).map.formula if verdict.needs_fix else "",
        cause=_cause(verdict, verdict.cause) if verdict.cause else reason(verdict) or "",
        reading=_reading(verdict),
        notes=tuple(notes(verdict)),
    )


def reason(verdict: ClassVerdict) -> str | None:
    """Why no map could be fitted or confirmed, if something stood in the way."""
    if verdict.obstacle:
        return _REASONS[verdict.obstacle]
    if verdict.status == "cannot_tell" and verdict.counts.mean() < ROWS_A_CLASS:
        return f"It takes about {ROWS_A_CLASS} rows a class to confirm a map."
    return None


def _gist(verdict: ClassVerdict) -> str:
    if verdict.status == "calibrated":
        return "These probabilities match the labels."
    if verdict.status == "cannot_tell":
        if verdict.obstacle in (None, "few_rows", "weak_signal"):
            return "These rows neither confirm nor reject the probabilities."
        return "These scores cannot be judged."
    if verdict.cause and verdict.cause.code == "prior":
        return "These probabilities favour some classes over others."
    excess = verdict.in_use.scored.confidence - verdict.in_use.scored.accuracy
    if abs(excess) >= _MOSTLY * (verdict.error or 0):
        return f"These probabilities are too {'extreme' if excess > 0 else 'timid'}."
    return "These probabilities are too high in places and too low in others."


def _reading(verdict: ClassVerdict) -> str:
    used, kind = verdict.in_use.map, _KINDS[verdict.survey.takes]
    how = f"with {used.formula}"
    if verdict.in_use.name == "identity":
        how = "with each row divided by its sum" if verdict.survey.sums else "as they stand"
    who = "This assumes that you read" if verdict.assumed else "You read"
    return f"The scores were taken for {kind}. {who} them {how}."


def _cause(verdict: ClassVerdict, cause: ClassCause) -> str:
    temperature = f"{cause.temperature or 1:.3g}"
    if cause.code.endswith("confident") and verdict.candidate(cause.map).map.offsets:
        how = f"{cause.code.capitalize()}, as if by a temperature of {temperature}."
        return f"{how} {_prior(verdict, cause)}"
    if cause.code == "overconfident":
        return f"Overconfident, as if by a temperature of {temperature}: overfitting?"
    if cause.code == "underconfident":
        return (
            f"Underconfident, as if by a temperature of {temperature}: label smoothing, strong "
            "regularisation, or early stopping?"
        )
    likeness = _prior(verdict, cause) if cause.code == "prior" else _LIKENESSES[cause.code]
    if cause.code == "softmax_logits" and verdict.using.startswith("identity"):
        raw = verdict.candidate(cause.map).map.reading == "raw"
        what = "logits, not probabilities" if raw else "a softmax's logits, put through sigmoids"
        likeness = f"These scores behave like {what}."
    if cause.temperature_fits_too:
        return f"{likeness} A temperature of {verdict.temperature:.3g} fits too."
    mild = MILD[0] <= (cause.temperature or 1) <= MILD[1]
    return likeness if mild else f"{likeness} They need a temperature of {temperature} too."


def _prior(verdict: ClassVerdict, cause: ClassCause) -> str:
    offsets = np.array(verdict.candidate(cause.map).map.offsets)
    most, least = (class_name(verdict.names[k]) for k in (offsets.argmin(), offsets.argmax()))
    factor = math.exp(np.ptp(offsets))
    size = f"{factor:.2g}" if factor < 10 else f"{factor:,.0f}"
    return (
        f"A shifted prior: the odds of {most} against {least} are {size} times too large. "
        "Class weights, or resampling?"
    )


def headline_figures(
    verdict: ClassVerdict, selected: str
) -> tuple[DefinedReadout, DefinedReadout, DefinedReadout]:
    """The error and log loss of the map in use, and the log loss of the selected map."""
    now, other = verdict.in_use.scored, verdict.candidate(selected)
    error = DefinedReadout("mean error now", "unknown", "", _ERROR)
    if verdict.error is not None:
        sure = verdict.status == "miscalibrated"
        note = f"up to {verdict.largest_error:#.2g}" if sure else "an estimate"
        error = error._replace(value=f"{verdict.error:.3f}", note=note)
    loss = DefinedReadout("log loss now", _plain(now.log_loss), f"ECE {now.ece:.3f}", LOG_LOSS)
    if selected == verdict.in_use.name:
        confidence = f"confidence {now.confidence:.3f}"
        return error, loss, DefinedReadout("accuracy", f"{now.accuracy:.3f}", confidence, _ACCURACY)
    caption = "with the fix" if selected == verdict.advised else "with this map"
    note = "cross-validated" if other.parameters else f"ECE {other.scored.ece:.3f}"
    return error, loss, DefinedReadout(caption, _plain(other.scored.log_loss), note, LOG_LOSS)


def _plain(value: float) -> str:
    return text.number(value).lstrip("+")
