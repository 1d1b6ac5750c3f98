"""The list of the plots of K classes, and what a drag or an arrow key on them does to η."""

import math
from fractions import Fraction

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.multiclass.analysis import ClassAnalysis, analyze_classes
from scoreviz.model.multiclass.geometry import CORNERS, shares_near, tour
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.plotting.marks import Cell, Plot
from scoreviz.plotting.registry import Drag, Grip, PlotKind, PlotRegistry, snapped
from scoreviz.workspaces.multiclass.plots.report_plots import bars_plot, simplex_plot
from scoreviz.workspaces.multiclass.plots.risk_plots import risk_plot

_PULL = 0.014  # of the view's width: how near an edge or a landmark takes η onto it
_STEP = Fraction(1, 100)
_LANDMARKS = ((1, 1, 1), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, 0, 1), (0, 1, 1))
_LANDMARK_PLACES = np.array([np.dot(ratio, CORNERS) / sum(ratio) for ratio in _LANDMARKS])
_PLACES_ACROSS = 80  # the fewest values of η across the view


def _to_point(scene: ClassScene, x: float, y: float, view: View) -> ClassScene:
    if scene.count != 3:
        return scene.with_rounded_share(0, snapped(x, view.width))
    shares = shares_near(np.array([x, y]), pull := _PULL * view.width)
    distances = np.hypot(*(_LANDMARK_PLACES - shares @ CORNERS).T)
    if distances.min() < pull:
        return scene.changed(eta=":".join(map(str, _LANDMARKS[distances.argmin()])))
    digits = max(math.ceil(math.log10(_PLACES_ACROSS / view.width)), 2)
    return scene.dragged_to(shares, 10**digits)


def stepped_up(scene: ClassScene, steps: int, _view: View | None = None) -> ClassScene:
    """Return the scene with η moved toward class A, or away from it."""
    return scene.with_rounded_share(0, (round(scene.eta[0] / _STEP) + steps) * _STEP)


def stepped_across(scene: ClassScene, steps: int, _view: View | None = None) -> ClassScene:
    """Return the scene with probability moved from B to C, if there are three classes."""
    if scene.count != 3:
        return stepped_up(scene, steps)
    a, b, c = scene.eta
    moved = min(max(steps * _STEP, -c), b)
    return scene.changed(eta=(a, b - moved, c + moved))


def _to_bar(scene: ClassScene, x: float, y: float, view: View) -> ClassScene:
    index = min(max(round(x), 1), scene.count) - 1
    return scene.with_rounded_share(index, snapped(y, 2 * view.height))


ETA = Drag[ClassScene]("move η", _to_point, stepped_across, stepped_up, ("true",))
BAR = Drag[ClassScene]("set a class's probability", _to_bar, stepped_up)
CLASS = Grip[ClassScene](
    "move its class", lambda scene, hold: scene.with_rounded_share(hold.handle, snapped(hold.x, 2))
)
CLASS_PLOTS = PlotRegistry[ClassScene, ClassAnalysis](
    PlotKind(
        "simplex",
        "Reported probability against η",
        simplex_plot,
        ETA,
        Cell(tall=True, width=1.3),
        grip=CLASS,
    ),
    PlotKind("risk", "Conditional risk and minimizer", risk_plot),
    PlotKind("recovery", "Probabilities by class", bars_plot, BAR),
)


def shown_plots(analysis: ClassAnalysis) -> list[Plot]:
    """Return the plots that the analysis's scene shows."""
    return CLASS_PLOTS.plots(analysis.scene, analysis)


def with_fixed_axes(scene: ClassScene) -> ClassScene:
    """Return the scene with views that hold still through the tour."""
    stops = [shown_plots(analyze_classes(scene.changed(eta=eta))) for eta in tour(scene.count, 1)]
    views = {}
    for plots in zip(*stops, strict=True):
        lefts, rights, bottoms, tops = zip(*(plot.view for plot in plots), strict=True)
        views[plots[0].name] = View(min(lefts), max(rights), min(bottoms), max(tops))
    return scene.changed(zoom=views)
