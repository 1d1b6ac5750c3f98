"""The pictures of a real model's scores. They draw groups of rows, so size does not slow them."""

from functools import lru_cache

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.calibration import reliability
from scoreviz.model.calibration.decisions import decisions
from scoreviz.model.calibration.verdict import Verdict
from scoreviz.model.functions import Floats
from scoreviz.plotting import axis_ranges
from scoreviz.plotting.axis_ranges import Spacing, padded
from scoreviz.plotting.markers import band, block, curve_name, note
from scoreviz.plotting.marks import Area, Curve, Guide, Label, Mark, Plot, Role
from scoreviz.workspaces.calibration.plots.estimates import (
    LOG_ODDS_SCALE,
    drawn_maps,
    estimate_marks,
    reliability_plot,
)
from scoreviz.workspaces.calibration.report.sentences import rows_text

_HEADROOM = 1.25  # over the tallest bar, for the label


def steps(edges: Floats, heights: Floats) -> tuple[Floats, Floats]:
    return edges.repeat(2), np.r_[0, heights.repeat(2), 0]


class CheckPlots:
    """`selected` names the map that is drawn beside the one in use."""

    def __init__(self, verdict: Verdict) -> None:
        self._verdict = verdict
        self._in_odds = reliability.wants_log_odds(verdict)
        self._spacing = Spacing.ODDS if self._in_odds else Spacing.EVEN
        self._scale = LOG_ODDS_SCALE if self._in_odds else ""
        self._observed = reliability.observed_log_odds(verdict)
        self._reported = reliability.reported_histogram(verdict, log_odds=self._in_odds)
        self._scores = padded(verdict.pool.quantile(0.003), verdict.pool.quantile(0.997))
        self.frequency = lru_cache(maxsize=2)(self._frequency)
        self.diagram = lru_cache(maxsize=2)(self._diagram)
        self.changes = lru_cache(maxsize=2)(self._changes)
        self.classes = lru_cache(maxsize=2)(self._classes)

    def _diagram(self, selected: str, zoom: View | None) -> Plot:
        found = {
            drawn: reliability.binned_reliability(self._verdict, drawn.name, log_odds=self._in_odds)
            for drawn in drawn_maps(self._verdict, selected)
        }
        titles = "Are the probabilities right?", "reported probability", "share of positives"
        return reliability_plot(titles, found, self._verdict.held_out, zoom, log_odds=self._in_odds)

    def _frequency(self, selected: str, zoom: View | None) -> Plot:
        seen = self._observed
        low, high = seen.value.min(), seen.value.max()
        view = zoom or View(*padded(seen.x.min(), seen.x.max()), *padded(low - 1, high + 1))
        z = np.linspace(view.left, view.right, 400)
        marks: list[Mark] = []
        for name, key, role, words in drawn_maps(self._verdict, selected):
            y = reliability.map_log_odds(self._verdict, name, z)
            marks.append(Curve(key, role, z, np.where(np.isfinite(y), y, np.nan), words[0]))
            spot = (0.35, 0.65) if role is Role.CHOSEN else (0.75, 0.45)
            marks.append(curve_name(key, role, *spot, words[-1])._replace(bold=True))
        marks += estimate_marks("observed", Role.OBSERVED, seen, "observed", view)
        label = curve_name("observed.interval", Role.OBSERVED, 0.15, 0.1, "observed")
        marks.append(label._replace(minor=True))
        across = "score, as log-odds" if self._verdict.axis.is_logit else "score t"
        title = "Which map follows the data?"
        return Plot(title, across, "log-odds of a positive", view, tuple(marks))

    def _changes(self, selected: str, threshold: float, zoom: View | None) -> Plot:
        found = decisions(self._verdict, selected, threshold)
        x, y = steps(*self._reported)
        low, high, cut = reliability.on_axis(
            self._verdict, [*found.band, threshold], log_odds=self._in_odds
        ).tolist()
        across = padded(min(x[0], cut), max(x[-1], cut)) if self._in_odds else axis_ranges.UNIT
        view = zoom or View(*across, *axis_ranges.from_zero(_HEADROOM * y.max()))
        marks: list[Mark] = [
            Area("rows.fill", Role.COUNT, x, y),
            Curve("rows", Role.COUNT, x, y, "rows"),
            Guide("cut", Role.GUIDE, (cut, cut), (view.bottom, view.top)),
        ]
        at_cut = f"at a cut of {threshold:g}"
        if found.changed:
            verb = "changes" if found.changed == 1 else "change"
            count = f"{rows_text(found.changed)} {verb}"
            middle = (max(low, view.left) + min(high, view.right)) / 2
            height = view.bottom + 0.8 * view.height
            marks.append(block("changed", Role.CHOSEN, View(low, high, view.bottom, view.top)))
            words = f"{count}\n{at_cut}"
            marks.append(
                Label("changed.label", Role.CHOSEN, middle, height, words, True, shorter=(count,))
            )
        else:
            marks.append(note("changed.label", f"none changes\n{at_cut}", 0.7, 0.8, view))
        return Plot(
            "Which decisions change?",
            f"reported probability now{self._scale}",
            "rows",
            view,
            tuple(marks),
            x_spacing=self._spacing,
        )

    def _classes(self, zoom: View | None) -> Plot:
        pool = self._verdict.pool
        left, right = zoom[:2] if zoom else self._scores
        edges = np.linspace(left, right, int(np.clip(pool.count**0.45, 10, 80)) + 1)
        marks, top = list[Mark](), 0.0
        styles = ("positive", Role.POSITIVE, 0.8), ("negative", Role.NEGATIVE, 0.2)
        for (name, role, across), shares in zip(styles, pool.histogram(edges), strict=True):
            (x, y), top = steps(edges, shares), max(top, float(shares.max()))
            marks += [
                band(f"{name}.fill", role, x, 0 * y, y),
                Curve(name, role, x, y, f"{name} class"),
                curve_name(name, role, across, 0.7, f"{name}s"),
            ]
        view = zoom or View(left, right, *axis_ranges.from_zero(1.05 * top))
        title = "How do the classes overlap?"
        return Plot(title, "score t", "share of the class", view, tuple(marks))
