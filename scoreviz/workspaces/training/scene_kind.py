"""How Train's scenes are read, solved and drawn, and what `scoreviz list` says of them."""

from scoreviz.core.progress import Progress
from scoreviz.model.training.data import PRESETS
from scoreviz.model.training.demonstrations import DEMONSTRATIONS
from scoreviz.model.training.result import train_model
from scoreviz.model.training.scene import MODELS, ModelKind, TrainScene
from scoreviz.scenes.kind import Choices, SceneKind
from scoreviz.workspaces.training.figure import figure_of
from scoreviz.workspaces.training.plots import TRAIN_PLOTS


def _described(kind: ModelKind) -> str:
    size = kind.capacity
    return f"{kind.title}; {size.name} from {size.least} to {size.most}" if size else kind.title


def _choices() -> Choices:
    return {
        "Data (train --data)": {name: each.description for name, each in PRESETS.items()},
        "Models (train --model), with their --capacity": {
            name: _described(kind) for name, kind in MODELS.items()
        },
        "Demonstrations (train --demo)": {name: d.title for name, d in DEMONSTRATIONS.items()},
        "Plots of a run (train --plot)": TRAIN_PLOTS.titles,
    }


KIND = SceneKind(
    default=TrainScene(),
    plots=TRAIN_PLOTS,
    solve=lambda scene: train_model(scene, Progress()),
    figure_spec=figure_of,
    choices=_choices,
)
