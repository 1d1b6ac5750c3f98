"""Train's scene, ready to export."""

from typing import Any

from scoreviz.core.progress import Progress
from scoreviz.export import scene_file
from scoreviz.export.kinds import SceneKind
from scoreviz.export.save import Sheet
from scoreviz.export.train_sheet import train_sheet
from scoreviz.plots.train.registry import TRAIN_PLOTS
from scoreviz.train.scene import LOSS_OPTIONS, TrainScene
from scoreviz.train.study import Study, study

_PLAIN = ("curve", "points", "seed", "noise", "model", "capacity", "penalty", "steps", "step")


def options_of(scene: TrainScene) -> dict[str, Any]:
    """Plain values that `TrainScene().changed` turns back into this scene."""
    explored = scene_file.options_of(scene.explored)
    return {
        **({"truth": scene.truth} if scene.truth else {"data": scene.data}),
        **{name: getattr(scene, name) for name in _PLAIN},
        "outliers": [str(outlier) for outlier in scene.outliers],
        **{name: value for name, value in explored.items() if name in LOSS_OPTIONS},
        **scene.framing_options(),
    }


def _studied(scene: TrainScene) -> Study:
    return study(scene, Progress())


def sheet_of(scene: TrainScene) -> Sheet:
    return train_sheet(_studied(scene), scene_file.scene_json(scene))


KIND = SceneKind(
    "train", TrainScene.changed, TrainScene(), TRAIN_PLOTS, options_of, sheet_of, _studied
)
