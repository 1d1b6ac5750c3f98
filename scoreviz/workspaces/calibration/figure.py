"""Shows a check elsewhere: as a figure to export, or as a scene of the explorer."""

import math

from scoreviz.core.errors import InputError
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.calibrate import AnyCalibration
from scoreviz.model.calibration.maps import CATALOGUE, catalogue_link
from scoreviz.model.scene import Scene
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.workspaces.calibration.plots import check_plots
from scoreviz.workspaces.calibration.scene import CheckScene
from scoreviz.workspaces.calibration.summary import counts_line, map_title

# The loss whose minimizer each map undoes, and the link that habit would read it with.
_SCENES = {
    "logistic": ("logistic", "logistic"),
    "exponential": ("exponential", "logistic"),
    "probit": ("probit", "logistic"),
    "linear": ("squared", "logistic"),
    "identity": ("squared", "linear"),
    "double_sigmoid": ("squared", "logistic:scale=0.5,offset=0.5"),  # σ(η), since t* = 2η − 1
}
_LARGEST_INTERCEPT = 13  # e^13 is near the largest class weight that a scene can have


def check_figure(calibration: AnyCalibration, source: str, scene: CheckScene) -> FigureSpec:
    """Return the scene's plots, with a caption that names the file, the status and the map."""
    status = calibration.status.replace("_", " ") if calibration.in_use else "no map in use"
    parts = [source and f"Scores of {source}", counts_line(calibration), status]
    if (selected := scene.selected or calibration.first_choice) != calibration.in_use_name:
        parts.append(f"drawn with {map_title(calibration, selected)}")
    return FigureSpec(check_plots(calibration, scene), " · ".join(filter(None, parts)))


def scene_for(calibration: BinaryCalibration, name: str) -> Scene:
    """Return the scene of a map. Platt's line stands in for one that has no loss of its own."""
    if name in _SCENES:
        loss, link = _SCENES[name]
        return Scene().changed(loss=loss, link=link)
    if name in CATALOGUE:
        fitted = calibration.candidate(name).map.title
        loss = next(text for text in CATALOGUE[name] if catalogue_link(text).title == fitted)
        return Scene().changed(loss=loss, link="logistic")
    if name == "temperature" and calibration.temperature:
        return Scene().changed(link="logistic", formula=f"softplus(-t / {calibration.temperature})")
    line = calibration.offset if name == "offset" else calibration.platt
    if line is None or abs(line.intercept) > _LARGEST_INTERCEPT:
        raise InputError("This map is too far from any loss and class weight for the explorer.")
    scene = Scene().changed(link="logistic", weight=f"{math.exp(-line.intercept):.3g}")
    return scene if name == "offset" else scene.changed(formula=f"softplus({-line.slope:.3g} t)")
