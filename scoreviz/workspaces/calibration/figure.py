"""A check's plots, ready to export."""

from scoreviz.model.calibration.calibrate import AnyCalibration
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.workspaces.calibration.plots.registry import check_plots
from scoreviz.workspaces.calibration.scene import CheckScene
from scoreviz.workspaces.calibration.summary import counts_line, map_title


def check_figure(calibration: AnyCalibration, source: str, scene: CheckScene) -> FigureSpec:
    """Return the scene's plots, with a caption that names the file, the status and the map."""
    status = calibration.status.replace("_", " ") if calibration.in_use else "no map in use"
    parts = [source and f"Scores of {source}", counts_line(calibration), status]
    if (selected := scene.selected or calibration.first_choice) != calibration.in_use_name:
        parts.append(f"drawn with {map_title(calibration, selected)}")
    return FigureSpec(check_plots(calibration, scene), " · ".join(filter(None, parts)))
