"""A training run, ready to export."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from scoreviz.core.progress import Progress
from scoreviz.model.training.result import TrainingResult, train_model
from scoreviz.model.training.scene import LOSS_OPTIONS, TrainScene
from scoreviz.plotting.export.figure_spec import Animation, AnimationFrame, FigureSpec
from scoreviz.plotting.marks import Plot
from scoreviz.scenes import files as scene_file
from scoreviz.scenes.kind import SceneKind
from scoreviz.workspaces.training.plots.registry import TRAIN_PLOTS, last_step, paced, shown_plots
from scoreviz.workspaces.training.summary import caption

_MOST_FRAMES = 40
_LAST_FRAME_MS = 2000


class _Deferred(Sequence[Plot]):
    """Plots made when first read, so that their further fits run on the thread that draws."""

    def __init__(self, count: int, make: Callable[[], list[Plot]]) -> None:
        self._count, self._make = count, cache(make)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return self._make()[index]


def train_figure(study: TrainingResult, scene_text: str = "") -> FigureSpec:
    """The plots that the study's scene shows, at its step, with a film of the whole run."""
    plots = _Deferred(
        len(study.scene.shown),
        lambda: shown_plots(study, study.scene.step, Progress()),
    )
    return FigureSpec(
        plots, caption(study), scene_text, Animation("GIF of the run", lambda: _run(study))
    )


def _run(study: TrainingResult) -> Iterator[AnimationFrame]:
    steps, milliseconds = paced(last_step(study), _MOST_FRAMES)
    for step in steps:
        # The step leads a caption that is otherwise the same, so that the layout holds still.
        words = f"Step {step:,} of {steps[-1]:,}. {caption(study, steps[-1])}"
        pause = _LAST_FRAME_MS if step == steps[-1] else milliseconds
        yield AnimationFrame(shown_plots(study, step, Progress()), words, pause)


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


def _studied(scene: TrainScene) -> TrainingResult:
    return train_model(scene, Progress())


def figure_of(scene: TrainScene) -> FigureSpec:
    return train_figure(_studied(scene), scene_file.scene_json(scene))


KIND = SceneKind(
    "train", TrainScene.changed, TrainScene(), TRAIN_PLOTS, options_of, figure_of, _studied
)
