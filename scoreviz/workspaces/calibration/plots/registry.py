"""The check's plots, by name."""

from typing import TYPE_CHECKING, NamedTuple

from scoreviz.plotting.marks import Cell
from scoreviz.plotting.registry import PlotKind, PlotRegistry
from scoreviz.workspaces.calibration.scene import CheckScene

if TYPE_CHECKING:  # it brings SciPy, which an empty workspace has no need of
    from scoreviz.workspaces.calibration.plots.class_pictures import ClassPlots
    from scoreviz.workspaces.calibration.plots.pictures import CheckPlots


class Pictured(NamedTuple):
    """A verdict's pictures, and the map that they single out."""

    plots: "CheckPlots"
    selected: str
    threshold: float = 0.5


class PicturedClasses(NamedTuple):
    plots: "ClassPlots"
    selected: str


CHECK_PLOTS = PlotRegistry[CheckScene, Pictured](
    PlotKind(
        "reliability",
        "Reliability, before and after",
        lambda shown, zoom: shown.plots.diagram(shown.selected, zoom),
        cell=Cell(tall=True, width=1.1),
    ),
    PlotKind(
        "frequency",
        "Log-odds against score",
        lambda shown, zoom: shown.plots.frequency(shown.selected, zoom),
    ),
    PlotKind(
        "decisions",
        "Decisions that change",
        lambda shown, zoom: shown.plots.changes(shown.selected, shown.threshold, zoom),
    ),
    PlotKind("classes", "Scores by class", lambda shown, zoom: shown.plots.classes(zoom)),
)

# Each takes the name of its counterpart above, so that a scene holds from one file to the next.
CLASS_CHECK_PLOTS = PlotRegistry[CheckScene, PicturedClasses](
    PlotKind(
        "reliability",
        "Top-class reliability, before and after",
        lambda shown, zoom: shown.plots.diagram(shown.selected, zoom),
        cell=CHECK_PLOTS.kinds["reliability"].cell,
    ),
    PlotKind(
        "frequency",
        "Frequency of each class",
        lambda shown, zoom: shown.plots.shares(shown.selected, zoom),
    ),
    PlotKind(
        "decisions",
        "Worst predicted classes",
        lambda shown, zoom: shown.plots.predictions(shown.selected, zoom),
    ),
    PlotKind(
        "classes",
        "Confidence, right and wrong",
        lambda shown, zoom: shown.plots.confidence(zoom),
    ),
)
