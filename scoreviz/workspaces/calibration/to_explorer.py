"""The explorer's scene that shows what a check found."""

import math

from scoreviz.core.errors import InputError
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.named_links import CATALOGUE
from scoreviz.model.scene import Scene
from scoreviz.model.specs import build_link, parse_link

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


def scene_for(calibration: BinaryCalibration, name: str) -> Scene:
    """Return the scene of a map. Platt's line stands in for one that has no loss of its own."""
    if name in _SCENES:
        loss, link = _SCENES[name]
        return Scene().changed(loss=loss, link=link)
    if name in CATALOGUE:
        fitted = calibration.candidate(name).map.title
        loss = next(
            text for text in CATALOGUE[name] if build_link(parse_link(text)).title == fitted
        )
        return Scene().changed(loss=loss, link="logistic")
    if name == "temperature" and calibration.temperature:
        return Scene().changed(link="logistic", formula=f"softplus(-t / {calibration.temperature})")
    line = calibration.offset if name == "offset" else calibration.platt
    if line is None or abs(line.intercept) > _LARGEST_INTERCEPT:
        raise InputError("This map is too far from any loss and class weight for the explorer.")
    scene = Scene().changed(link="logistic", weight=f"{math.exp(-line.intercept):.3g}")
    return scene if name == "offset" else scene.changed(formula=f"softplus({-line.slope:.3g} t)")
