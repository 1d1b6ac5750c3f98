"""The plots of K classes, by name, and the tour that η takes in a film."""

from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from scoreviz.core.view import View
from scoreviz.model.multiclass.analysis import ClassAnalysis, analyze_classes
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.model.multiclass.vectors import Vector
from scoreviz.plotting.marks import Cell, Plot
from scoreviz.plotting.registry import PlotKind, PlotRegistry
from scoreviz.workspaces.multiclass.plots import drags
from scoreviz.workspaces.multiclass.plots.report_plots import bars_plot, diagonal_plot
from scoreviz.workspaces.multiclass.plots.risk_plots import risk_plot
from scoreviz.workspaces.multiclass.plots.triangle import triangle_plot


def _simplex_plot(analysis: ClassAnalysis, zoom: View | None) -> Plot:
    return (triangle_plot if analysis.scene.count == 3 else diagonal_plot)(analysis, zoom)


CLASS_PLOTS = PlotRegistry[ClassScene, ClassAnalysis](
    PlotKind(
        "simplex",
        "Where the link sends η",
        _simplex_plot,
        drags.ETA,
        Cell(tall=True, width=1.3),
        grip=drags.CLASS,
    ),
    PlotKind("risk", "Risk and best scores", risk_plot),
    PlotKind("recovery", "True and reported probabilities", bars_plot, drags.BAR),
)


def shown_plots(analysis: ClassAnalysis) -> list[Plot]:
    """Return the plots that the analysis's scene shows."""
    return CLASS_PLOTS.plots(analysis.scene, analysis)


@lru_cache(maxsize=8)
def tour(count: int, steps: int) -> tuple[Vector, ...]:
    """From the centre toward A, B, C and A in turn, and back, in `steps` from stop to stop."""
    leaning = [4 * count + 4, 3, *[1] * (count - 2)]
    turns = [*range(min(count, 3)), 0]
    ratios = [[1] * count, *(leaning[-k:] + leaning[:-k] for k in turns), [1] * count]
    stops = [ClassScene().changed(eta=ratio) for ratio in ratios]
    path = []
    for start, end in pairwise(stops):
        path.append(start.eta)
        for share in (Fraction(step, steps) for step in range(1, steps)):
            between = (a + share * (b - a) for a, b in zip(start.eta, end.eta, strict=True))
            path.append(start.dragged_to(map(float, between)).eta)
    return tuple(path)


def steadied(scene: ClassScene) -> ClassScene:
    """The scene with views that hold still through the tour."""
    stops = [shown_plots(analyze_classes(scene.changed(eta=eta))) for eta in tour(scene.count, 1)]
    views = {}
    for plots in zip(*stops, strict=True):
        lefts, rights, bottoms, tops = zip(*(plot.view for plot in plots), strict=True)
        views[plots[0].name] = View(min(lefts), max(rights), min(bottoms), max(tops))
    return scene.changed(zoom=views)
