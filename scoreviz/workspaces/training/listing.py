"""Train's part of `scoreviz list`."""

from collections.abc import Mapping

from scoreviz.model.training.data import PRESETS
from scoreviz.model.training.demonstrations import DEMONSTRATIONS
from scoreviz.model.training.learners import MODELS, ModelKind


def _described(kind: ModelKind) -> str:
    size = kind.capacity
    return f"{kind.title}; {size.name} from {size.least} to {size.most}" if size else kind.title


def train_sections(plots: Mapping[str, str]) -> dict[str, Mapping[str, str]]:
    return {
        "Data (train --data)": {name: each.description for name, each in PRESETS.items()},
        "Models (train --model), with their --capacity": {
            name: _described(kind) for name, kind in MODELS.items()
        },
        "Demonstrations (train --demo)": {name: d.title for name, d in DEMONSTRATIONS.items()},
        "Plots of a run (train --plot)": plots,
    }
