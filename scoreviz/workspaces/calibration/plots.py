"""The check's plots, by name. `drawing.py` brings SciPy, so it is imported on first use."""

from dataclasses import replace
from typing import TYPE_CHECKING

from scoreviz.plotting.marks import Cell, Plot
from scoreviz.plotting.registry import PlotKind, PlotRegistry
from scoreviz.workspaces.calibration.scene import CheckScene

if TYPE_CHECKING:
    from scoreviz.model.calibration.calibrate import AnyCalibration
    from scoreviz.workspaces.calibration.drawing import Drawing


def _kind(name: str, title: str) -> "PlotKind[CheckScene, Drawing]":
    """Return the plot that the Drawing's method of this name builds."""
    return PlotKind(name, title, lambda drawing, zoom: getattr(drawing, name)(zoom))


CHECK_PLOTS = PlotRegistry(
    replace(_kind("reliability", "Reliability diagram"), cell=Cell(tall=True, width=1.1)),
    _kind("frequency", "Log-odds against score"),
    _kind("decisions", "Decisions at the threshold"),
    _kind("classes", "Scores by class"),
)
# Each has the name of its counterpart above, so that a scene holds from one file to the next.
CLASS_CHECK_PLOTS = PlotRegistry(
    CHECK_PLOTS.kinds["reliability"],
    _kind("frequency", "Frequency of each class"),
    _kind("decisions", "Worst predicted classes"),
    _kind("classes", "Confidence, right and wrong"),
)


def check_plots(calibration: "AnyCalibration", scene: CheckScene) -> list[Plot]:
    """Build the plots of a check that the scene shows."""
    from scoreviz.workspaces.calibration.drawing import BinaryDrawing, ClassDrawing

    if calibration.dataset.is_binary:
        return CHECK_PLOTS.plots(scene, BinaryDrawing(calibration, scene))
    return CLASS_CHECK_PLOTS.plots(scene, ClassDrawing(calibration, scene))
