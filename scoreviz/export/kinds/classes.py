"""A scene of K classes, ready to export."""

from typing import Any

from scoreviz.export.classes_sheet import classes_sheet
from scoreviz.export.kinds import SceneKind
from scoreviz.export.save import Sheet
from scoreviz.export.scene_file import scene_json
from scoreviz.model.classes.analysis import analyze_classes
from scoreviz.model.classes.scene import ClassScene
from scoreviz.model.classes.vectors import eta_text, vector_text
from scoreviz.plots.classes.registry import CLASS_PLOTS


def options_of(scene: ClassScene) -> dict[str, Any]:
    """Plain values that `ClassScene().changed` turns back into this scene."""
    return {
        "eta": eta_text(scene.eta),
        "loss": str(scene.loss),
        "link": str(scene.link),
        "weight": vector_text(scene.weight),
        **scene.framing_options(),
    }


def sheet_of(scene: ClassScene) -> Sheet:
    return classes_sheet(analyze_classes(scene), scene_json(scene))


KIND = SceneKind(
    "classes", ClassScene.changed, ClassScene(), CLASS_PLOTS, options_of, sheet_of, analyze_classes
)
