"""The plots of a check with more than two classes."""

from collections.abc import Callable

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.calibration import diagrams
from scoreviz.model.calibration.class_metrics import ClassCandidate
from scoreviz.model.calibration.multiclass import MulticlassCalibration
from scoreviz.plotting import axis_ranges
from scoreviz.plotting.axis_ranges import padded
from scoreviz.plotting.markers import note
from scoreviz.plotting.marks import Curve, Guide, Mark, Plot, Role
from scoreviz.workspaces.calibration.plots.common import THIN, map_styles, points, two_histograms
from scoreviz.workspaces.calibration.summary import short_name

_CLASSES_SHOWN = 6
_APART = 0.17  # from a class's line, for each of two maps
_HEADROOM = 1.2  # over the classes' lines, for the maps' names
_KEY_SPOTS = (0.25, 0.93), (0.75, 0.93)
_BINS = 20
_LONGEST_TICK = 18


def predictions_plot(calibration: MulticlassCalibration, selected: str, zoom: View | None) -> Plot:
    """Plot the predicted classes whose confidence is furthest from their accuracy."""
    titles = "Which classes are worst?", "confidence − accuracy", "predicted"
    return _by_class(calibration, selected, zoom, titles, diagrams.confidence_excess)


def shares_plot(calibration: MulticlassCalibration, selected: str, zoom: View | None) -> Plot:
    """Plot the classes whose mean probability is furthest from their share of the rows."""
    titles = "Is any class favoured?", "mean probability − share of rows", "class"
    return _by_class(calibration, selected, zoom, titles, diagrams.share_excess)


def _by_class(
    calibration: MulticlassCalibration,
    selected: str,
    zoom: View | None,
    titles: tuple[str, str, str],
    excess: Callable[[MulticlassCalibration, ClassCandidate], diagrams.Excess],
) -> Plot:
    """Plot a point and an interval for each class and map, with the worst class on top."""
    classes = excess(calibration, calibration.now).worst(_CLASSES_SHOWN)
    names = [calibration.class_names[k] for k in classes]
    places, top = np.arange(len(classes), 0, -1.0), len(classes) + 0.5
    styles = map_styles(calibration, selected)
    excesses = (excess(calibration, calibration.candidate(style.name)) for style in styles)
    found = [np.column_stack([each.low, each.value, each.high])[classes] for each in excesses]
    ends = np.append(found, 0)
    view = zoom or View(*padded(np.nanmin(ends), np.nanmax(ends)), 0.5, top * _HEADROOM)
    marks: list[Mark] = [Guide("zero", Role.GUIDE, (0, 0), (view.bottom, top))]
    lifts = (_APART, -_APART) if found[1:] else (0,)
    for style, spans, lift, spot in zip(styles, found, lifts, _KEY_SPOTS, strict=False):
        _, key, role, labels = style
        for k in np.flatnonzero(~np.isnan(spans[:, 1])):
            y, label = np.full(3, places[k] + lift), f"{labels[0]}, 95% interval of {names[k]}"
            marks.append(Curve(f"{key}.interval.{k}", THIN[role], spans[k], y, label))
        marks += points(key, role, spans[:, 1], places + lift, view)
        legend = note(f"{key}.name", labels[0], *spot, view)
        marks.append(legend._replace(role=role, bold=True, shorter=labels[1:]))
    title, across, up = titles
    if len(classes) < (count := len(calibration.class_names)):
        up += f", worst {len(classes)} of {count:,}"
    ticks = zip(places.tolist(), (short_name(name, _LONGEST_TICK) for name in names), strict=True)
    return Plot(title, across, up, view, tuple(marks), y_names=tuple(ticks))


def confidence_plot(calibration: MulticlassCalibration, zoom: View | None) -> Plot:
    """Plot a histogram of the confidence in right predictions, and one in wrong predictions."""
    (p, *counts), edges = calibration.now.predicted, np.linspace(0, 1, _BINS + 1)
    shares = (np.histogram(p.clip(0, 1), edges, weights=c)[0] / (c.sum() or 1) for c in counts)
    labels = {"right": "right", "wrong": "wrong"}
    marks, heights = two_histograms(edges, shares, labels)
    view = zoom or View(*axis_ranges.PROBABILITIES, *heights)
    title = "Is the model less confident when it is wrong?"
    return Plot(title, "confidence", "share of those rows", view, marks)
