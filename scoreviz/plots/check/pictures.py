"""The pictures of a real model's scores. They draw groups of rows, so size does not slow them."""

from functools import lru_cache

import numpy as np

from scoreviz.check.reliability import frequencies, reliability
from scoreviz.check.verdict import Verdict
from scoreviz.core.view import View
from scoreviz.model.specs import Spec
from scoreviz.plots.explore import ranges
from scoreviz.plots.explore.compared import role_of
from scoreviz.plots.markers import band, curve_name, note
from scoreviz.plots.marks import AnyRole, Curve, Mark, Plot, Point, Role

# A link that is named after a loss has that loss's colour.
_RIVALS: dict[str, AnyRole] = {
    "logistic": role_of(Spec("logistic"), 0),
    "exponential": role_of(Spec("exponential"), 2),
    "probit": role_of(Spec("probit"), 1),
    "linear": role_of(Spec("squared"), 3),
    "identity": Role.NEGATIVE,
    "double_sigmoid": Role.POSITIVE,
}


class CheckPlots:
    def __init__(self, verdict: Verdict) -> None:
        self._verdict, pool = verdict, verdict.pool
        low, high = pool.quantile(0.003), pool.quantile(0.997)
        pad = max(0.04 * (high - low), 1e-6 * abs(high), 1e-90) if high > low else max(abs(high), 1)
        self._scores = low - pad, high + pad
        self._observed = frequencies(pool.grouped(int(np.clip(pool.count // 40, 4, 20))))
        self._reliability = lru_cache(maxsize=None)(
            lambda name: reliability(verdict.groups, verdict.candidate(name).map)
        )
        self.frequency = lru_cache(maxsize=2)(self._frequency)
        self.diagram = lru_cache(maxsize=2)(self._diagram)
        self._histogram = lru_cache(maxsize=2)(self._bars)

    def _frequency(self, selected: str, zoom: View | None) -> Plot:
        view, candidates = (
            zoom or View(*self._scores, *ranges.PROBABILITIES),
            self._verdict.candidates,
        )
        t = np.linspace(view.left, view.right, 400)
        roles = {n: role for n, role in _RIVALS.items() if n in candidates and n != selected}
        marks: list[Mark] = [
            Curve(name, role, t, candidates[name].map.probability(t), name.replace("_", " "))
            for name, role in (roles | {selected: Role.MAIN}).items()
        ]
        for name, role in ({selected: Role.MAIN} | roles).items():
            label = curve_name(name, role, 0.7, 0.7, name.replace("_", " "))
            marks.append(label._replace(bold=name == selected, minor=name != selected))
        x, value, low, high = self._observed
        bars = np.column_stack([low, high, np.full(len(x), np.nan)]).ravel()
        marks.append(Curve("observed", Role.OBSERVED, x.repeat(3), bars, "observed, 95%"))
        marks.append(curve_name("observed", Role.OBSERVED, 0.3, 0.5, "observed, 95%", "observed"))
        points = zip(x.tolist(), value.tolist(), strict=True)
        marks += [
            Point(f"bin{k}", Role.OBSERVED, *p, "dot")
            for k, p in enumerate(points)
            if view.contains(*p)
        ]
        title = "Which link follows the data?"
        return Plot(title, "score t", "share of positives", view, tuple(marks))

    def _diagram(self, selected: str, zoom: View | None) -> Plot:
        x, value, low, high = self._reliability(selected)
        # Few points carry the outline: a filled polygon of thousands is slow to paint.
        kept = np.unique(
            np.r_[0, x.searchsorted(np.linspace(x[0], x[-1], 250)), len(x) - 1].clip(0, len(x) - 1)
        )
        corners = np.r_[True, np.diff(value) != 0] | np.r_[np.diff(value) != 0, True]
        view, name = zoom or View(*ranges.UNIT, *ranges.PROBABILITIES), selected.replace("_", " ")
        marks = (
            band("band", Role.GUIDE, x[kept], low[kept], high[kept]),
            Curve("diagonal", Role.POSITIVE, np.array([0.0, 1]), np.array([0.0, 1]), "perfect"),
            Curve("isotonic", Role.MAIN, x[corners], value[corners], "observed"),
            curve_name("isotonic", Role.MAIN, 0.6, 0.4, "observed")._replace(bold=True),
            curve_name("diagonal", Role.POSITIVE, 0.8, 0.9, "perfect"),
            note("band.label", "shaded: 90% band, if right", 0, 1, view),
        )
        title = "Are its probabilities right?"
        return Plot(
            title,
            f"probability, by the {name} map",
            "share of positives",
            view,
            marks,
            unit_x=True,
        )

    def _bars(self, left: float, right: float) -> tuple[tuple[Mark, ...], float]:
        pool = self._verdict.pool
        edges = np.linspace(left, right, int(np.clip(pool.count**0.45, 10, 80)) + 1)
        x, marks, top = edges.repeat(2), list[Mark](), 0.0
        styles = ("positive", Role.MAIN), ("negative", Role.NEGATIVE)
        for (name, role), shares in zip(styles, pool.histogram(edges), strict=True):
            y, top = np.r_[0, shares.repeat(2), 0], max(top, float(shares.max()))
            marks += [
                band(f"{name}.fill", role, x, 0 * y, y),
                Curve(name, role, x, y, f"{name} class"),
                curve_name(name, role, 0.8 if role is Role.MAIN else 0.2, 0.7, f"{name}s"),
            ]
        return tuple(marks), top

    def classes(self, zoom: View | None) -> Plot:
        marks, top = self._histogram(*(zoom[:2] if zoom else self._scores))
        view = zoom or View(*self._scores, *ranges.from_zero(1.05 * top))
        return Plot("How do the classes overlap?", "score t", "share of the class", view, marks)
