"""The check's plots, by name."""

from typing import TYPE_CHECKING, NamedTuple

from scoreviz.check.scene import CheckScene
from scoreviz.plots.registry import PlotKind, Registry

if TYPE_CHECKING:  # it brings SciPy, which an empty workspace has no need of
    from scoreviz.plots.check.pictures import CheckPlots


class Pictured(NamedTuple):
    """A verdict's pictures, and the map that they single out."""

    plots: "CheckPlots"
    selected: str


CHECK_PLOTS = Registry[CheckScene, Pictured](
    PlotKind(
        "frequency",
        "Observed frequency against score",
        lambda shown, zoom: shown.plots.frequency(shown.selected, zoom),
    ),
    PlotKind(
        "reliability",
        "Reliability diagram",
        lambda shown, zoom: shown.plots.diagram(shown.selected, zoom),
    ),
    PlotKind("classes", "Scores by class", lambda shown, zoom: shown.plots.classes(zoom)),
)
