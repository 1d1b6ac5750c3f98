"""The plots of a check with two classes."""

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.calibration import diagrams
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.threshold import decisions
from scoreviz.plotting import axis_ranges
from scoreviz.plotting.axis_ranges import Spacing, padded
from scoreviz.plotting.markers import block, curve_name, note
from scoreviz.plotting.marks import Area, Curve, Guide, Label, Mark, Plot, Role
from scoreviz.workspaces.calibration.plots.common import (
    LOG_ODDS_SCALE,
    estimate_marks,
    map_styles,
    steps,
    two_histograms,
)
from scoreviz.workspaces.calibration.summary import rows_text

_HEADROOM = 1.25  # over the tallest bar, for the label


def log_odds_plot(calibration: BinaryCalibration, selected: str, zoom: View | None) -> Plot:
    """Plot the observed log-odds against the score, with the curve of each map."""
    seen = diagrams.observed_log_odds(calibration)
    low, high = seen.value.min(), seen.value.max()
    view = zoom or View(*padded(seen.x.min(), seen.x.max()), *padded(low - 1, high + 1))
    z = np.linspace(view.left, view.right, 400)
    marks: list[Mark] = []
    for name, key, role, labels in map_styles(calibration, selected):
        y = diagrams.map_log_odds(calibration, name, z)
        marks.append(Curve(key, role, z, np.where(np.isfinite(y), y, np.nan), labels[0]))
        spot = (0.35, 0.65) if role is Role.CHOSEN else (0.75, 0.45)
        marks.append(curve_name(key, role, *spot, labels[-1])._replace(bold=True))
    marks += estimate_marks("observed", Role.OBSERVED, seen, "observed", view)
    label = curve_name("observed.interval", Role.OBSERVED, 0.15, 0.1, "observed")
    marks.append(label._replace(minor=True))
    across = "score, as log-odds" if calibration.axis.is_logit else "score t"
    return Plot("Which map follows the data?", across, "log-odds of a positive", view, tuple(marks))


def decisions_plot(
    calibration: BinaryCalibration, selected: str, threshold: float, zoom: View | None
) -> Plot:
    """Plot the rows by their probability, and shade those whose decision another map changes."""
    found = decisions(calibration, selected, threshold)
    log_odds = diagrams.wants_log_odds(calibration)
    x, y = steps(*diagrams.reported_histogram(calibration, log_odds=log_odds))
    places = np.array([*(found.band or (threshold, threshold)), threshold])
    if log_odds:
        places = diagrams.finite_log_odds(places, calibration.effective_rows)
    low, high, cut = places.tolist()
    ends = padded(min(x[0], cut), max(x[-1], cut)) if log_odds else axis_ranges.UNIT
    view = zoom or View(*ends, *axis_ranges.from_zero(_HEADROOM * y.max()))
    marks: list[Mark] = [
        Area("rows.fill", Role.COUNT, x, y),
        Curve("rows", Role.COUNT, x, y, "rows"),
        Guide("cut", Role.GUIDE, (cut, cut), (view.bottom, view.top)),
    ]
    where = f"at a threshold of {threshold:g}"
    if found.changed:
        count = f"{rows_text(found.changed)} {'changes' if found.changed == 1 else 'change'}"
        if found.against != selected:
            where = f"under the {found.against} map"
        middle = (max(low, view.left) + min(high, view.right)) / 2
        at = middle, view.bottom + 0.8 * view.height
        marks += [
            block("changed", Role.CHOSEN, View(low, high, view.bottom, view.top)),
            Label("changed.label", Role.CHOSEN, *at, f"{count}\n{where}", True, shorter=(count,)),
        ]
    elif calibration.in_use_name not in (None, found.against):
        marks.append(note("changed.label", f"none changes\n{where}", 0.7, 0.8, view))
    title, across = "Which decisions change?", "reported probability now"
    if calibration.in_use is None:
        title, across = "Where does the threshold fall?", "fitted probability"
    across += LOG_ODDS_SCALE if log_odds else ""
    spacing = Spacing.ODDS if log_odds else Spacing.EVEN
    return Plot(title, across, "rows", view, tuple(marks), x_spacing=spacing)


def overlap_plot(calibration: BinaryCalibration, zoom: View | None) -> Plot:
    """Plot a histogram of each class's scores."""
    counts = calibration.counts
    left, right = zoom[:2] if zoom else padded(counts.quantile(0.003), counts.quantile(0.997))
    edges = np.linspace(left, right, int(np.clip(counts.count**0.45, 10, 80)) + 1)
    labels = {"positive": "positives", "negative": "negatives"}
    marks, heights = two_histograms(edges, counts.histogram(edges), labels)
    view = zoom or View(left, right, *heights)
    return Plot("How do the classes overlap?", "score t", "share of the class", view, marks)
