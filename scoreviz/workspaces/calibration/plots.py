"""The check's plots, by name."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from scoreviz.core.view import View
from scoreviz.plotting.marks import Cell, Plot
from scoreviz.plotting.registry import PlotKind, PlotRegistry
from scoreviz.workspaces.calibration.scene import CheckScene

if TYPE_CHECKING:
    from scoreviz.model.calibration.calibrate import AnyCalibration


class Shown(NamedTuple):
    """A check, the map that is drawn beside the one in use, and the decision threshold."""

    calibration: "AnyCalibration"
    selected: str
    threshold: float


def _builder(function: str, takes: int = 2) -> Callable[[Shown, View | None], Plot]:
    """Return a plot's function, which is given the first `takes` fields of `Shown`, and the zoom.

    It is imported on first use, since it brings SciPy, which an empty workspace does not need.
    """
    name = f"{__package__}.drawing"
    return lambda shown, zoom: getattr(import_module(name), function)(*shown[:takes], zoom)


CHECK_PLOTS = PlotRegistry[CheckScene, Shown](
    PlotKind(
        "reliability",
        "Reliability diagram",
        _builder("reliability_plot"),
        cell=Cell(tall=True, width=1.1),
    ),
    PlotKind("frequency", "Log-odds against score", _builder("log_odds_plot")),
    PlotKind("decisions", "Decisions at the threshold", _builder("decisions_plot", 3)),
    PlotKind("classes", "Scores by class", _builder("overlap_plot", 1)),
)
# Each has the name of its counterpart above, so that a scene holds from one file to the next.
CLASS_CHECK_PLOTS = PlotRegistry[CheckScene, Shown](
    CHECK_PLOTS.kinds["reliability"],
    PlotKind("frequency", "Frequency of each class", _builder("shares_plot")),
    PlotKind("decisions", "Worst predicted classes", _builder("predictions_plot")),
    PlotKind("classes", "Confidence, right and wrong", _builder("confidence_plot", 1)),
)


def registry_for(calibration: "AnyCalibration") -> PlotRegistry[CheckScene, Shown]:
    """Return the plots that suit a check's number of classes."""
    return CLASS_CHECK_PLOTS if hasattr(calibration, "class_names") else CHECK_PLOTS


def check_plots(calibration: "AnyCalibration", scene: CheckScene) -> list[Plot]:
    """Build the plots of a check that the scene shows."""
    shown = Shown(calibration, scene.selected or calibration.first_choice, scene.cut)
    return registry_for(calibration).plots(scene, shown)
