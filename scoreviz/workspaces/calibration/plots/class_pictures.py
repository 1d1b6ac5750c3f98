"""The pictures of a model with more than two classes."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.calibration.classes import worst
from scoreviz.model.calibration.classes.scoring import Scored
from scoreviz.model.calibration.classes.verdict import ClassVerdict
from scoreviz.plotting import axis_ranges
from scoreviz.plotting.axis_ranges import padded
from scoreviz.plotting.markers import band, curve_name, note
from scoreviz.plotting.marks import Curve, Guide, Mark, Plot, Role
from scoreviz.workspaces.calibration.plots.estimates import (
    Drawn,
    drawn_maps,
    reliability_plot,
    spans,
)
from scoreviz.workspaces.calibration.plots.pictures import steps
from scoreviz.workspaces.calibration.report.classes.sentences import short_name

_CLASSES_SHOWN = 6
_APART = 0.17  # from a class's line, for each of two maps
_HEADROOM = 1.13  # over the classes' lines, for the maps' names
_KEY_SPOTS = (0.28, 0.94), (0.75, 0.94)
_BINS = 20
_LONGEST_TICK = 18


class ClassPlots:
    """`selected` names the map that is drawn beside the one in use."""

    def __init__(self, verdict: ClassVerdict) -> None:
        self._verdict = verdict
        self.diagram = lru_cache(maxsize=2)(self._diagram)
        self.predictions = lru_cache(maxsize=2)(self._predictions)
        self.shares = lru_cache(maxsize=2)(self._shares)
        self.confidence = lru_cache(maxsize=2)(self._confidence)

    def _maps(self, selected: str) -> list[tuple[Drawn, Scored]]:
        verdict = self._verdict
        return [
            (drawn, verdict.candidate(drawn.name or verdict.in_use.name).scored)
            for drawn in drawn_maps(verdict, selected)
        ]

    def _diagram(self, selected: str, zoom: View | None) -> Plot:
        fitted = [name for name, each in self._verdict.candidates.items() if each.parameters]
        log_odds = worst.wants_log_odds(self._verdict)
        found = {
            drawn: worst.top_class_reliability(scored, log_odds=log_odds)
            for drawn, scored in self._maps(selected)
        }
        titles = "Is the top class as likely as it says?", "confidence", "accuracy"
        return reliability_plot(titles, found, fitted, zoom, log_odds=log_odds)

    def _predictions(self, selected: str, zoom: View | None) -> Plot:
        classes = worst.worst_predictions(self._verdict, _CLASSES_SHOWN)
        excess = partial(worst.confidence_excess, classes=classes)
        titles = "Which classes are worst?", "confidence − accuracy", "predicted"
        return self._by_class(titles, classes, excess, selected, zoom)

    def _shares(self, selected: str, zoom: View | None) -> Plot:
        classes = worst.worst_shares(self._verdict, _CLASSES_SHOWN)
        excess = partial(worst.share_excess, self._verdict, classes=classes)
        titles = "Is any class favoured?", "mean probability − share of rows", "class"
        return self._by_class(titles, classes, excess, selected, zoom)

    def _by_class(
        self,
        titles: tuple[str, str, str],
        classes: list[int],
        excess: Callable[[Scored], worst.Excess],
        selected: str,
        zoom: View | None,
    ) -> Plot:
        """A line for each class, with the worst on top."""
        names = [self._verdict.names[k] for k in classes]
        places = np.arange(len(classes), 0, -1.0)
        found = [(drawn, excess(scored)) for drawn, scored in self._maps(selected)]
        ends = np.concatenate([[0], *(np.r_[each.low, each.high] for _, each in found)])
        top = len(classes) + 0.5
        view = zoom or View(*padded(np.nanmin(ends), np.nanmax(ends)), 0.5, top * _HEADROOM)
        marks: list[Mark] = [Guide("zero", Role.GUIDE, (0, 0), (view.bottom, top))]
        lifts = (_APART, -_APART) if found[1:] else (0,)
        for (drawn, each), lift, spot in zip(found, lifts, _KEY_SPOTS, strict=False):
            marks += spans(drawn, names, places + lift, each, view)
            key = note(f"{drawn.key}.name", drawn.words[0], *spot, view)
            marks.append(key._replace(role=drawn.role, bold=True, shorter=drawn.words[1:]))
        title, across, up = titles
        if len(classes) < (count := len(self._verdict.names)):
            up += f", worst {len(classes)} of {count:,}"
        ticks = tuple(
            zip(places.tolist(), (short_name(name, _LONGEST_TICK) for name in names), strict=True)
        )
        return Plot(title, across, up, view, tuple(marks), y_names=ticks)

    def _confidence(self, zoom: View | None) -> Plot:
        groups = self._verdict.in_use.scored.by_confidence
        edges, marks, top = np.linspace(0, 1, _BINS + 1), list[Mark](), 0.0
        sides = (
            ("right", Role.POSITIVE, groups.positives, 0.8),
            ("wrong", Role.NEGATIVE, groups.negatives, 0.3),
        )
        for name, role, rows, across in (side for side in sides if side[2].any()):
            x, y = steps(edges, rows.reshape(_BINS, -1).sum(axis=1) / rows.sum())
            top = max(top, float(y.max()))
            marks += [
                band(f"{name}.fill", role, x, 0 * y, y),
                Curve(name, role, x, y, f"{name} predictions"),
                curve_name(name, role, across, 0.7, name),
            ]
        view = zoom or View(*axis_ranges.PROBABILITIES, *axis_ranges.from_zero(1.05 * top))
        title = "Is the model less sure when it is wrong?"
        return Plot(title, "confidence", "share of those rows", view, tuple(marks))
