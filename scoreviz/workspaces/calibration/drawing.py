"""Builds the check's plots. They draw groups of rows, so the size of a file does not slow them."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.calibration import diagrams
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.calibrate import AnyCalibration
from scoreviz.model.calibration.diagrams import Estimate, Excess
from scoreviz.model.calibration.multiclass import ClassCandidate, MulticlassCalibration
from scoreviz.model.functions import Floats
from scoreviz.plotting.axis_ranges import PROBABILITIES, UNIT, Spacing, from_zero, padded
from scoreviz.plotting.markers import THIN, Marks, band, block, curve_name, named_curve, note
from scoreviz.plotting.marks import Area, Curve, Guide, Label, Mark, Plot, Point, Role, Shape
from scoreviz.workspaces.calibration.scene import CheckScene
from scoreviz.workspaces.calibration.summary import rows_text, short_name

_CLASSES_SHOWN = 6
_APART = 0.17  # from a class's line, for each of two maps
_HEADROOM = 1.25  # over the tallest bar or the classes' lines, for labels
_KEY_SPOTS = (0.25, 0.93), (0.75, 0.93)
_BINS = 20
_LONGEST_TICK = 18


class MapStyle(NamedTuple):
    """How one map is drawn."""

    name: str
    key: str
    role: Role
    labels: tuple[str, ...]  # longest first


class Drawing:
    """Draws the map in use and, if the scene selects another, that one beside it."""

    reliability_titles = "reported probability", "share of positives"

    def __init__(self, calibration: AnyCalibration, scene: CheckScene) -> None:
        self.calibration, self._threshold = calibration, scene.cut
        self._selected = selected = scene.selected or calibration.first_choice
        self._log_odds = diagrams.wants_log_odds(calibration)
        self._spacing = Spacing.ODDS if self._log_odds else Spacing.EVEN
        self._scale = ", on a log-odds scale" if self._log_odds else ""
        if selected == calibration.in_use_name:
            role = Role.MAIN if calibration.status == "calibrated" else Role.CHOSEN
            self._styles = [MapStyle(selected, "now", role, ("as you read them", "now"))]
            return
        name, is_fix = selected.replace("_", " "), selected == calibration.fix
        labels = ("with the fix", "the fix") if is_fix else (f"the {name} map", name)
        now = MapStyle(calibration.now.name, "now", Role.CHOSEN, ("as you read them now", "now"))
        other = MapStyle(selected, "fixed", Role.MAIN, labels)
        self._styles = [now, other] if calibration.in_use else [other]

    def reliability(self, zoom: View | None) -> Plot:
        """Plot the observed frequency against the reported probability, before and after a map."""
        shown = [self.calibration.candidate(style.name) for style in self._styles]
        found = [diagrams.reliability(each.predicted, log_odds=self._log_odds) for each in shown]
        places = np.concatenate([np.r_[each.x, each.value] for each in found])
        ends = padded(places.min(), places.max()) if self._log_odds else PROBABILITIES
        view = zoom or View(*ends, *ends)
        diagonal = np.array(view[:2] if self._log_odds else UNIT, float)
        marks: list[Mark] = [Curve("diagonal", Role.POSITIVE, diagonal, diagonal, "perfect")]
        for (_, key, role, labels), candidate, each in zip(self._styles, shown, found, strict=True):
            longest = () if candidate.out_of_fold is None else (f"{labels[0]}\ncross-validated",)
            marks.append(Curve(key, role, each.x, each.value, labels[0]))
            marks += _estimate_marks(key, role, each, labels[0], view)
            spot = (0.75, 0.35) if role is Role.CHOSEN else (0.4, 0.6)
            marks.append(curve_name(key, role, spot, *longest, *labels, bold=True))
        marks.append(curve_name("diagonal", Role.POSITIVE, (0.85, 0.95), "perfect"))
        (across, up), both = self.reliability_titles, self._spacing
        return Plot(across + self._scale, up, view, tuple(marks), x_spacing=both, y_spacing=both)


class BinaryDrawing(Drawing):
    """Draws a check of two classes."""

    calibration: BinaryCalibration

    def frequency(self, zoom: View | None) -> Plot:
        """Plot the observed log-odds against the score, with the curve of each map."""
        seen = diagrams.observed_log_odds(self.calibration)
        low, high = seen.value.min(), seen.value.max()
        view = zoom or View(*padded(seen.x.min(), seen.x.max()), *padded(low - 1, high + 1))
        z = np.linspace(view.left, view.right, 400)
        marks: list[Mark] = []
        for name, key, role, labels in self._styles:
            y = diagrams.map_log_odds(self.calibration, name, z)
            marks.append(Curve(key, role, z, np.where(np.isfinite(y), y, np.nan), labels[0]))
            spot = (0.35, 0.65) if role is Role.CHOSEN else (0.75, 0.45)
            marks.append(curve_name(key, role, spot, labels[-1], bold=True))
        marks += _estimate_marks("observed", Role.OBSERVED, seen, "observed", view)
        label = curve_name("observed.interval", Role.OBSERVED, (0.15, 0.1), "observed")
        marks.append(label._replace(minor=True))
        across = "score, as log-odds" if self.calibration.axis.is_logit else "score t"
        return Plot(across, "log-odds of a positive", view, tuple(marks))

    def decisions(self, zoom: View | None) -> Plot:
        """Plot the rows by probability, and shade those whose decision another map changes."""
        calibration, threshold, log_odds = self.calibration, self._threshold, self._log_odds
        found = diagrams.decisions(calibration, self._selected, threshold)
        x, y = _steps(*diagrams.reported_histogram(calibration, log_odds=log_odds))
        places = np.array([*(found.band or (threshold, threshold)), threshold])
        if log_odds:
            places = diagrams.finite_log_odds(places, calibration.effective_rows)
        low, high, cut = places.tolist()
        ends = padded(min(x[0], cut), max(x[-1], cut)) if log_odds else UNIT
        view = zoom or View(*ends, *from_zero(_HEADROOM * y.max()))
        marks: list[Mark] = [
            Area("rows.fill", Role.COUNT, x, y),
            Curve("rows", Role.COUNT, x, y, "rows"),
            Guide("cut", Role.GUIDE, (cut, cut), (view.bottom, view.top)),
        ]
        where = f"at a threshold of {threshold:g}"
        if found.changed:
            count = f"{rows_text(found.changed)} {'changes' if found.changed == 1 else 'change'}"
            if found.against != self._selected:
                where = f"under the {found.against} map"
            middle = (max(low, view.left) + min(high, view.right)) / 2
            words, shorter = f"{count}\n{where}", (count, count.replace(" change", "\nchange"))
            at = middle, view.bottom + 0.8 * view.height
            marks.append(block("changed", Role.CHOSEN, View(low, high, view.bottom, view.top)))
            marks.append(Label("changed.label", Role.CHOSEN, *at, words, True, shorter=shorter))
        elif calibration.in_use_name not in (None, found.against):
            none = "none changes"
            marks.append(note("changed.label", view, (0.7, 0.8), f"{none}\n{where}", none))
        across = "fitted probability" if calibration.in_use is None else "reported probability now"
        return Plot(across + self._scale, "rows", view, tuple(marks), x_spacing=self._spacing)

    def classes(self, zoom: View | None) -> Plot:
        """Plot a histogram of each class's scores."""
        counts = self.calibration.counts
        left, right = zoom[:2] if zoom else padded(counts.quantile(0.003), counts.quantile(0.997))
        edges = np.linspace(left, right, int(np.clip(counts.count**0.45, 10, 80)) + 1)
        labels = {"positive": "positives", "negative": "negatives"}
        marks, heights = _two_histograms(edges, counts.histogram(edges), labels)
        return Plot("score t", "share of the class", zoom or View(left, right, *heights), marks)


class ClassDrawing(Drawing):
    """Draws a check of more than two classes."""

    calibration: MulticlassCalibration
    reliability_titles = "confidence", "accuracy"

    def frequency(self, zoom: View | None) -> Plot:
        """Plot the classes whose mean probability is furthest from their share of the rows."""
        excess = partial(diagrams.share_excess, self.calibration)
        return self._by_class(excess, "mean probability − share of rows", "class", zoom)

    def decisions(self, zoom: View | None) -> Plot:
        """Plot the predicted classes whose confidence is furthest from their accuracy."""
        excess = diagrams.confidence_excess
        return self._by_class(excess, "confidence − accuracy", "predicted", zoom)

    def _by_class(
        self, excess: Callable[[ClassCandidate], Excess], across: str, up: str, zoom: View | None
    ) -> Plot:
        """Plot a point and an interval for each class and map, with the worst class on top."""
        classes = excess(self.calibration.now).worst(_CLASSES_SHOWN)
        names = [self.calibration.dataset.class_names[k] for k in classes]
        places, top = np.arange(len(classes), 0, -1.0), len(classes) + 0.5
        excesses = (excess(self.calibration.candidate(style.name)) for style in self._styles)
        found = [np.column_stack([each.low, each.value, each.high])[classes] for each in excesses]
        ends = np.append(found, 0)
        view = zoom or View(*padded(np.nanmin(ends), np.nanmax(ends)), 0.5, top * _HEADROOM)
        marks: list[Mark] = [Guide("zero", Role.GUIDE, (0, 0), (view.bottom, top))]
        lifts = (_APART, -_APART) if found[1:] else (0,)
        for style, spans, lift, spot in zip(self._styles, found, lifts, _KEY_SPOTS, strict=False):
            _, key, role, labels = style
            for k in np.flatnonzero(~np.isnan(spans[:, 1])):
                y, label = np.full(3, places[k] + lift), f"{labels[0]}, 95% interval of {names[k]}"
                marks.append(Curve(f"{key}.interval.{k}", THIN[role], spans[k], y, label))
            marks += _points(key, role, spans[:, 1], places + lift, view)
            marks.append(note(f"{key}.name", view, spot, *labels, role=role, bold=True))
        if len(classes) < (count := len(self.calibration.class_counts)):
            up += f", worst {len(classes)} of {count:,}"
        ticks = zip(places.tolist(), (short_name(n, _LONGEST_TICK) for n in names), strict=True)
        return Plot(across, up, view, tuple(marks), y_names=tuple(ticks))

    def classes(self, zoom: View | None) -> Plot:
        """Plot a histogram of the confidence in right predictions, and one in wrong predictions."""
        (p, *counts), edges = self.calibration.now.predicted, np.linspace(0, 1, _BINS + 1)
        shares = (np.histogram(p.clip(0, 1), edges, weights=c)[0] / (c.sum() or 1) for c in counts)
        marks, heights = _two_histograms(edges, shares, {"right": "right", "wrong": "wrong"})
        view = zoom or View(*PROBABILITIES, *heights)
        return Plot("confidence", "share of those rows", view, marks)


def _estimate_marks(key: str, role: Role, found: Estimate, name: str, view: View) -> Marks:
    """Yield a point with an upright interval for each bin."""
    x, value, low, high = found
    bars = np.column_stack([low, high, np.full(len(x), np.nan)]).ravel()
    yield Curve(f"{key}.interval", THIN.get(role, role), x.repeat(3), bars, f"{name}, 95% interval")
    yield from _points(key, role, x, value, view)


def _points(key: str, role: Role, x: Floats, y: Floats, view: View) -> list[Mark]:
    """Return the points that are in view. Their shape tells the two maps apart without colour."""
    shape: Shape = "diamond" if role is Role.CHOSEN else "dot"
    places = enumerate(zip(x.tolist(), y.tolist(), strict=True))
    return [Point(f"{key}.{k}", role, *at, shape) for k, at in places if view.contains(*at)]


def _steps(heights: Floats, edges: Floats) -> tuple[Floats, Floats]:
    """Return the outline of a histogram."""
    return edges.repeat(2), np.r_[0, heights.repeat(2), 0]


def _two_histograms(
    edges: Floats, shares: Iterable[Floats], labels: dict[str, str]
) -> tuple[tuple[Mark, ...], tuple[float, float]]:
    """Return the marks of a positive and a negative histogram, and a range that holds them."""
    marks, top = list[Mark](), 0.0
    styles = (Role.POSITIVE, 0.8), (Role.NEGATIVE, 0.25)
    for (key, label), heights, (role, across) in zip(labels.items(), shares, styles, strict=True):
        if heights.any():
            (x, y), top = _steps(heights, edges), max(top, float(heights.max()))
            marks.append(band(f"{key}.fill", role, x, 0 * y, y))
            marks += named_curve(key, role, x, y, (across, 0.7), label)
    return tuple(marks), from_zero(1.05 * top)
