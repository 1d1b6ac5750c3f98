"""A check in sentences: whether the map in use is right, what to use instead, and why."""

from collections.abc import Iterator

from scoreviz.core.findings import Severity
from scoreviz.model.calibration.binary import MIN_ROWS_PER_CLASS, BinaryCalibration
from scoreviz.model.calibration.calibrate import AnyCalibration
from scoreviz.model.calibration.diagrams import Decisions
from scoreviz.model.calibration.multiclass import MILD, MIN_ROWS, MulticlassCalibration
from scoreviz.model.calibration.result import Cause
from scoreviz.notation import text
from scoreviz.workspaces.calibration.summary import class_name, error_texts, formula_of, rows_text

_TITLES: dict[str, tuple[Severity, str]] = {
    "calibrated": ("ok", "Calibrated"),
    "miscalibrated": ("warning", "Miscalibrated"),
    "cannot_tell": ("info", "Cannot tell"),
}
_DIRECTIONS = {
    "high": "too high",
    "low": "too low",
    "overconfident": "overconfident",
    "underconfident": "underconfident",
    "mixed": "too high in places and too low in others",
}
_GISTS = {  # of the causes that say more than the direction of the error
    "prior": "These probabilities favour some classes over others.",
    "zeros": "The model is certain and wrong on some rows.",
}
_REASONS = {
    "few_rows": f"It takes at least {MIN_ROWS} rows to fit a map.",
    "one_class": "Every row has the same label.",
    "few_scores": "There are fewer than 3 distinct scores. Are these predicted classes?",
    "one_hot": "Every score is 0 or 1. Are these predicted classes?",
    "separation": "The scores separate the classes perfectly, so a steeper map always fits "
    "better. Are these the training rows, or are the labels only predictions?",
    "weak_signal": "There are too few rows to show that the scores predict better than the base "
    "rate.",
    "no_signal": "The scores carry no signal: they predict no better than the base rate. Are "
    "these the right columns, matched to the right labels?",
}
_PLAIN_CAUSES = {
    "saturation": "The scores are saturated: {share:.0%} have rounded to one end of [0, 1].",
    "zeros": "Outcomes that the model rules out do occur. Possible causes are overflow, coarse "
    "rounding or shares of votes.",
    "confusion": "Some classes are confused in a way that no temperature or prior can mend.",
}
_POSSIBLE_CAUSES = {
    "overconfident": "Overfitting is a possible cause.",
    "underconfident": "Possible causes are strong regularisation, early stopping or label "
    "smoothing.",
    "half_log_odds": "Possible causes are strong regularisation, early stopping, or an "
    "exponential loss, whose scores are half-log-odds.",
    "odds": "Possible causes are a class weight, resampling or a change in the base rate.",
}
# By the name of a link or the code of a cause. Each completes "The scores behave like".
_LIKENESSES = {
    "log_probability": "the logarithms of probabilities",
    "double_sigmoid": "probabilities that went through a sigmoid once too often",
    "identity": "probabilities as they stand",
    "probabilities": "probabilities as they stand",
    "logistic": "log-odds",
    "exponential": "half-log-odds, for which an exponential loss is one possible cause",
    "linear": "2p − 1, for which a squared loss is one possible cause",
    "offset": "log-odds with a constant offset",
    "sigmoid_each": "one-against-the-rest scores, with a sigmoid each",
    "softmax_twice": "probabilities that went through a second softmax",
    "softmax_logits": "the logits of a softmax",
}
_NAMES_LISTED = 3
_MIN_TOP_PERCENTAGE = 5  # scores that never pass this could as well be margins
_STRAY_SHARE = 0.01  # of the rows: any more outside [0, 1], and the scores are no probabilities


class Answer:
    """A check's one answer, for the window and the terminal alike. A sentence may be empty."""

    def __init__(self, calibration: AnyCalibration) -> None:
        self.severity, self.title = _TITLES[calibration.status]
        self.gist = _gist(calibration)  # These probabilities are too high.
        self.error = _error(calibration)  # The mean error is 0.161 (95% interval 0.148 to 0.174).
        self.fix = _fix(calibration)  # The fix is σ(logit p − 1.41).
        cause = calibration.cause  # The odds are 4.1 times too large. Or why the rows cannot tell.
        why = _cause(calibration, cause) if cause else reason(calibration) or ""
        self.cause = f"{why} {_rows_needed(calibration)}".strip()
        self.reading = _reading(calibration)  # which map was judged, and whether that was assumed
        in_order = f"{self.title}. {self.gist}", self.error, self.fix, self.cause, self.reading
        self.paragraphs = list(filter(None, in_order))


def _gist(calibration: AnyCalibration) -> str:
    if calibration.in_use is None:
        return "No map is in use, so there are no probabilities to judge."
    if calibration.status == "calibrated":
        return "These probabilities match the labels."
    if calibration.status == "cannot_tell":
        if calibration.more_rows_would_help:
            return "These rows neither confirm nor reject the probabilities."
        return "These scores cannot be judged."
    if calibration.obstacle or calibration.direction is None:
        return "These probabilities do not match the labels."
    if calibration.cause and calibration.cause.code in _GISTS:
        return _GISTS[calibration.cause.code]
    return f"These probabilities are {_DIRECTIONS[calibration.direction]}."


def _error(calibration: AnyCalibration) -> str:
    if (error := calibration.error) is None:
        return ""
    mean, low, high, largest = error_texts(error)
    worst = f", and the largest is {largest}" if calibration.status == "miscalibrated" else ""
    return f"The mean error is {mean} (95% interval {low} to {high}){worst}."


def _fix(calibration: AnyCalibration) -> str:
    if calibration.advised is None:
        if calibration.rows_needed:
            return "Leave the model alone: these rows are too few to advise a map."
        return "No map can be advised."
    if calibration.status == "calibrated":
        return "Nothing needs to change."
    if not calibration.needs_fix:
        if calibration.status == "miscalibrated":
            return "None of the maps that were tried does better."
        return "Leave the model alone: these rows do not show that any map does better."
    formula = formula_of(calibration)
    if calibration.in_use is None:
        return f"To turn the scores into probabilities, use {formula}."
    if calibration.status == "cannot_tell":
        return f"It may help to use {formula}. These rows favour it, but that could be luck."
    if (left := calibration.remaining_error) is not None:
        return f"A partial fix is {formula}. It still leaves an error of {left:.3f}."
    return f"The fix is {formula}."


def _rows_needed(calibration: AnyCalibration) -> str:
    if calibration.rows_needed is None:
        return ""
    return (
        f"It would take about {rows_text(calibration.rows_needed)} to settle this, and there "
        f"{'is' if calibration.rows == 1 else 'are'} {calibration.rows:,}."
    )


def reason(calibration: AnyCalibration) -> str | None:
    """Return what kept the maps from being fitted or compared, if anything did."""
    if isinstance(calibration, BinaryCalibration):
        positives, negatives = calibration.positives, calibration.rows - calibration.positives
        if calibration.obstacle == "few_rows":
            return (
                f"To confirm a map, each class needs {MIN_ROWS_PER_CLASS} rows, but the positive "
                f"class has {positives:,} and the negative class has {negatives:,}."
            )
        if calibration.obstacle == "reversed":
            return (
                f"Higher scores go with the negative class (AUC {calibration.auc:.3f}). "
                "Are the labels reversed?"
            )
    return _REASONS[calibration.obstacle] if calibration.obstacle else None


def _reading(calibration: AnyCalibration) -> str:
    if calibration.in_use is None:
        return ""
    scores, how = "the scores", f"with {formula_of(calibration, calibration.in_use_name)}"
    if isinstance(calibration, MulticlassCalibration):
        scores = f"these {calibration.kind.takes.replace('_', '-')}"
        if calibration.in_use_name == "identity":
            how = "with each row divided by its sum" if calibration.kind.sums else "as they stand"
    elif calibration.using == "identity":
        how = "as probabilities"
    return f"{'This assumes that you read' if calibration.assumed else 'You read'} {scores} {how}."


def _cause(calibration: AnyCalibration, cause: Cause) -> str:
    """Say what the fit shows, and then what could have caused it."""
    if cause.code in _PLAIN_CAUSES:
        return _PLAIN_CAUSES[cause.code].format(share=cause.share)
    if cause.code == "slope_and_odds":
        return _correction(calibration, cause)
    title = cause.link and text.in_sentence(calibration.candidate(cause.link).map.title)
    if possible := _POSSIBLE_CAUSES.get("odds" if cause.code == "prior" else cause.code):
        found = f"{_correction(calibration, cause)} {possible}"
        return f"{found} The {title} link fits too." if title else found
    likeness = _LIKENESSES.get(cause.link or cause.code) or (
        f"those of the {title} link, for which the loss of that name is one possible cause"
    )
    if cause.code == "softmax_logits" and calibration.using.startswith("identity"):
        likeness += ", or a sigmoid of each, and not like probabilities"
    found = f"The scores behave like {likeness}."
    if cause.temperature_fits_too:
        return f"{found} A temperature of {calibration.temperature:.3g} fits about as well."
    if MILD[0] <= (cause.temperature or 1) <= MILD[1]:
        return found
    return f"{found} They also need a temperature of {cause.temperature:.3g}."


def _correction(calibration: AnyCalibration, cause: Cause) -> str:
    """Give the temperature that the scores need, how far their odds are off, or both."""
    scaled = "log-odds" if calibration.dataset.is_binary else "logits"
    temperature = f"a temperature of {cause.temperature or 1:.3g}"
    if not cause.odds:
        return f"Dividing the {scaled} by {temperature} mends most of this."
    factor, whose = max(cause.odds, 1 / cause.odds), ""
    if cause.classes:
        most, least = (class_name(calibration.dataset.class_names[k]) for k in cause.classes)
        whose = f" of {most} against {least}"
    size = f"{factor:,.{2 if factor < 1.5 else 1 if factor < 10 else 0}f}"
    odds = f"odds{whose} are {size} times too {'large' if cause.odds > 1 else 'small'}"
    if cause.code in ("odds", "prior"):
        return f"The {odds}."
    return f"The {scaled} should be divided by {temperature}. After that, the {odds}."


def link_sentence(calibration: BinaryCalibration) -> str:
    """Say which named links fit the scores. This is the JSON's `answer`, and is not printed."""
    if calibration.obstacle:
        return reason(calibration) or ""
    if calibration.kind == "none":
        return "None of the named links fits these scores."
    if calibration.kind == "tie":
        names = text.listed([name.replace("_", " ") for name in calibration.links])
        return f"The {names} links fit these scores about equally well."
    name = calibration.links[0]
    found = f"The {name.replace('_', ' ')} link, {formula_of(calibration, name)}, fits these scores"
    return found + ("." if calibration.kind == "fits" else ", but too few rows confirm it.")


def decisions_sentence(calibration: BinaryCalibration, found: Decisions) -> str:
    """Say how the cut on the score moves at a threshold, and how many decisions that changes."""
    other = f"the {found.against.replace('_', ' ')} map"
    if found.against == calibration.fix:
        other = "the fix"
    now, then = (
        "never crosses it" if cut is None else f"cuts the score at {text.number(cut)}"
        for cut in (found.cut_now, found.cut_fixed)
    )
    start = f"At a threshold of {found.threshold:g},"
    if calibration.in_use is None:
        return f"{start} {other} {then}."
    if found.against == calibration.in_use_name:
        return f"{start} the map in use {now}, and there is no fitted map to compare it with."
    cuts = f"{start} the map in use {now} and {other} {then.replace('the score ', '')}"
    if not found.changed:
        return f"{cuts}, so no decision changes."
    ways = (found.to_positive, "positive"), (found.to_negative, "negative")
    changes = text.listed([f"{rows_text(count)} to {side}" for count, side in ways if count])
    if calibration.status == "miscalibrated":
        return f"{cuts}, which turns {changes}."
    judgement = (
        "The rows near the cut show that it is off, so move it if you act at this threshold."
        if found.cut_is_off
        else "The rows near the cut do not show that it is off."
    )
    return f"{cuts}, which would turn {changes}. {judgement}"


def notes(calibration: AnyCalibration) -> list[str]:
    """Return the warnings about the rows and the scores."""
    found = list(calibration.dataset.notes)
    if calibration.weighted:
        found.append(
            f"The rows are weighted, so the {calibration.rows:,} of them count as "
            f"{calibration.effective_rows:,.0f} in errors and tolerances."
        )
    if isinstance(calibration, BinaryCalibration):
        found += _binary_notes(calibration)
    else:
        found += _multiclass_notes(calibration)
    if calibration.in_use and (count := calibration.in_use.contradicted):
        found.append(
            f"The map in use gives probability 0 to the true label of {rows_text(count)}, so its "
            "log loss is infinite."
        )
    return found


def _binary_notes(calibration: BinaryCalibration) -> Iterator[str]:
    counts = calibration.counts
    (end, share), (far, farthest) = counts.saturation(), counts.outliers()
    if share:
        yield (
            f"{share:.0%} of the scores are exactly {end}, and no map can tell those rows apart. "
            "If they were rounded, as in low precision, keep the logits."
        )
    if far:
        yield (
            f"There are outliers in {rows_text(far)}, out to {farthest:g}. One placeholder score "
            "can ruin the fit, so remove any."
        )
    low, high = counts.scores[[0, -1]]
    if calibration.in_use and low >= 0 and _MIN_TOP_PERCENTAGE < high <= 100:
        is_divided = abs(calibration.in_use.map.probability(high / 2) - high / 200) < 1e-6
        if not is_divided:
            yield "The scores lie between 0 and 100. If they are percentages, divide them by 100."
    outside = calibration.rows - counts.rows_between(0, 1)
    if 0 < outside <= _STRAY_SHARE * calibration.rows:
        yield (
            f"The scores lie between 0 and 1, except in {rows_text(outside)}. If they are "
            "probabilities, clip them to that range and check again."
        )


def _multiclass_notes(calibration: MulticlassCalibration) -> Iterator[str]:
    is_divided = calibration.now.map.reading == "log"
    if sums := calibration.kind.sums:
        yield (
            f"The rows add up to between {sums[0]:.3g} and {sums[1]:.3g}, not to 1, as with a "
            "sigmoid each or coarse rounding."
        ) + (" Each row was divided by its sum." if is_divided else "")
    elif calibration.kind.in_proportion and not is_divided:
        yield (
            "The scores are probabilities already. If you use them as they stand, the map in use "
            "is 'probability', or with a temperature 'probability:temperature=2'."
        )
    counts = zip(calibration.dataset.class_names, calibration.class_counts, strict=True)
    if absent := [class_name(name) for name, count in counts if not count]:
        if len(absent) > _NAMES_LISTED:
            absent[_NAMES_LISTED:] = [f"{len(absent) - _NAMES_LISTED:,} more"]
        has_offsets = calibration.advised and calibration.candidate().map.offsets
        warning = " The class offsets assume that new rows have none either." if has_offsets else ""
        yield f"There are no rows of {text.listed(absent)}.{warning}"
