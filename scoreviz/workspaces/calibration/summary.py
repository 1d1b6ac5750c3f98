"""A check's numbers as text: its key numbers, its caption, and the table of every map."""

from typing import Any

from scoreviz.core.findings import Readout
from scoreviz.model.calibration import diagrams
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.calibrate import AnyCalibration
from scoreviz.model.calibration.multiclass import MulticlassCalibration
from scoreviz.model.calibration.result import IN_USE, ErrorEstimate
from scoreviz.notation import text

_ERROR = "Mean error: how far a reported probability is from the true one, on average."
_CLASS_ERROR = "Mean error: the share of a row's probability that is on the wrong classes."
_INTERVAL = "Its 95% interval is below it."
_LOG_LOSS = (
    "Log loss: the mean of −log p, where p is the probability given to the true label. "
    "Lower is better. That of a fitted map is cross-validated."
)
# The table's headings, each with its explanation. All but the first name a candidate's attributes.
_COLUMNS = {
    "Map": "✓ marks the advised map. Select a row to draw, copy, save or apply that map.",
    "Log loss": "The mean log loss on these rows, which flatters a map that was fitted to them.",
    "Out of fold": "The mean log loss on rows that were left out of the fit, as new rows are.",
    "ECE": "The expected calibration error in ten equal bins, out of fold for a fitted map.",
}
_BINARY_COLUMNS = {
    "Brier": "The mean squared error, which is miscalibration − discrimination + uncertainty.",
    "Miscalibration": "The part of the Brier score that isotonic recalibration would remove.",
    "Discrimination": "How much the ranking of the rows lowers the Brier score.",
}
_CLASS_COLUMNS = {
    "Brier": "The mean squared error, summed over the classes, out of fold for a fitted map.",
    "Accuracy": "The share of rows whose likeliest class is the true one.",
    "Confidence": "The mean probability of the likeliest class, which should equal the accuracy.",
}
_HUES = {"miscalibrated": "orange", "calibrated": "blue", "cannot_tell": "text"}
_FITTED = ("offset", "temperature", "smooth", "platt", "isotonic")
_LARGEST_IN_DECIMALS = 1e4  # a larger figure would widen its column
_LONGEST_NAME = 24


def rows_text(count: int) -> str:
    """Write a number of rows, as in '1 row' or '4,000 rows'."""
    return "1 row" if count == 1 else f"{count:,} rows"


def short_name(name: str, longest: int = _LONGEST_NAME) -> str:
    """Shorten a class's name to one line. Both ends stay, since long names often differ at one."""
    line = "".join(c if c.isprintable() else " " for c in name)
    tail = longest // 3
    return line if len(line) <= longest else f"{line[: longest - tail - 1]}…{line[-tail:]}"


def class_name(name: str) -> str:
    """Write a class's name for use in a sentence, as in "class 3" or "'cat'"."""
    return f"class {short_name(name)}" if name.isdecimal() else f"'{short_name(name)}'"


def error_texts(error: ErrorEstimate) -> list[str]:
    """Write the mean, its interval and the largest error, with more decimals if all are small."""
    decimals = 3 if error.high >= 0.005 else 4 if error.high >= 0.0005 else 6
    return [f"{value:.{decimals}f}" for value in (error.mean, error.low, error.high, error.largest)]


def formula_of(calibration: AnyCalibration, name: str | None = None) -> str:
    """Return the formula of the named map, or else of the advised one."""
    return text.formula_plain(calibration.candidate(name).map.formula)


def python_line(calibration: AnyCalibration, name: str | None) -> str:
    """Return the line of Python that applies a map."""
    return f"p = {calibration.candidate(name).map.python}"


def map_title(calibration: AnyCalibration, name: str) -> str:
    """Return a map's name, as `--map` takes it, and its formula."""
    is_fitted = calibration.dataset.is_binary and name in _FITTED
    title = "in use" if name == IN_USE else f"{name} (fitted)" if is_fitted else name
    return f"{title}: {formula_of(calibration, name)}"


def counts_line(calibration: AnyCalibration) -> str:
    """Return the size of the data and the quality of the ranking, for a caption."""
    rows = rows_text(calibration.rows)
    if isinstance(calibration, BinaryCalibration):
        auc = "" if calibration.auc is None else f", AUC {calibration.auc:.3f}"
        return f"{rows}, {calibration.positives:,} positive{auc}"
    classes = len(calibration.class_counts)
    return f"{rows}, {classes:,} classes, accuracy {calibration.now.accuracy:.3f}"


def facts(calibration: AnyCalibration) -> list[str]:
    """Return the lines that describe the rows that were checked."""
    lines, predicted = [f"{counts_line(calibration)}."], calibration.dataset.top_class_of
    if predicted and isinstance(calibration, BinaryCalibration):
        lines.append(
            f"Of {len(predicted):,} classes, the predicted one is right "
            f"{calibration.base_rate:.1%} of the time, at a mean confidence of "
            f"{calibration.mean_score:.1%}."
        )
    return lines


def key_numbers(calibration: AnyCalibration, selected: str) -> list[Readout]:
    """Return the cards: the log loss now and with the selected map, and then the mean error.

    If that map is the one in use, a fitted map takes its place.
    """
    now, other, which = calibration.in_use, calibration.candidate(selected), "with this map"
    if selected == calibration.in_use_name:
        fitted = "smooth" if calibration.dataset.is_binary else "temperature"
        other, which = calibration.candidates.get(fitted, other), "with a fitted map"
    elif selected == calibration.fix:
        which = "with the fix"
    before = _loss(now.log_loss) if now else "none"
    after = "unknown" if other.name == calibration.in_use_name else _loss(other.fresh_log_loss)
    mean, interval = "unknown", ""
    if error := calibration.error:
        mean, low, high, _ = error_texts(error)
        interval = f"{low} to {high}"
    definition = _ERROR if calibration.dataset.is_binary else _CLASS_ERROR
    hue = _HUES[calibration.status]  # as in the plots
    return [
        Readout("log loss now", before, "with the map in use" if now else "", _LOG_LOSS, hue),
        Readout("log loss after", after, which, _LOG_LOSS, "blue"),
        Readout("mean error now", mean, interval, f"{definition} {_INTERVAL}"),
    ]


def _loss(value: float) -> str:
    return text.number(value).lstrip("+")


def _cell(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value + 0.0:.4f}" if abs(value) < _LARGEST_IN_DECIMALS else _loss(value)


def table_of_maps(calibration: AnyCalibration) -> tuple[dict[str, str], list[list[str]]]:
    """Return the headings, each with its explanation, and a row of cells for each candidate."""
    columns = _COLUMNS | (_BINARY_COLUMNS if calibration.dataset.is_binary else _CLASS_COLUMNS)
    rows, attributes = [], [heading.lower().replace(" ", "_") for heading in columns][1:]
    for name, each in calibration.candidates.items():
        marks = " (in use)" if name == calibration.in_use_name != IN_USE else ""
        marks += " ✓" if name == calibration.advised else ""
        cells = (_cell(getattr(each, attribute)) for attribute in attributes)
        rows.append([map_title(calibration, name) + marks, *cells])
    return columns, rows


def detail_sentences(calibration: AnyCalibration) -> list[str]:
    """Return the measurements that go with the table. None of them is a verdict."""
    if isinstance(calibration, BinaryCalibration):
        found = [
            "The Brier score is miscalibration − discrimination + uncertainty, and the "
            f"uncertainty is {calibration.now.uncertainty:.4f}."
        ]
        if line := calibration.platt:
            found.append(
                f"A logistic regression on {calibration.axis.symbol} has "
                f"slope {text.number(line.slope)} ± {text.number(line.slope_se)} and "
                f"intercept {text.number(line.intercept)} ± {text.number(line.intercept_se)}."
            )
        return found
    now = calibration.now
    found = [
        f"The likeliest class is given {now.confidence:.1%} on average, and is right in "
        f"{now.accuracy:.1%} of the rows."
    ]
    if calibration.status == "miscalibrated":
        worst = worst_classes(calibration, 1)[0]
        found.append(
            f"The worst is {class_name(worst['class'])}: where it is predicted, it is given "
            f"{worst['confidence']:.1%} and is right in {worst['accuracy']:.1%} of the rows."
        )
    return found


def worst_classes(calibration: MulticlassCalibration, count: int) -> list[dict[str, Any]]:
    """Return the figures of the classes whose confidence is furthest from their accuracy."""
    now, total = calibration.now, calibration.effective_rows
    groups = now.by_prediction
    return [
        {
            "class": calibration.dataset.class_names[k],
            "predicted_share": float(groups.rows[k] / total),
            "confidence": float(groups.scores[k]),
            "accuracy": float(groups.positives[k] / groups.rows[k]),
            "share": float(calibration.class_counts[k] / total),
            "mean_probability": float(now.shares[k]),
        }
        for k in diagrams.confidence_excess(now).worst(count)
    ]
