"""Turns a training run into a figure to export."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from scoreviz.core.progress import Progress
from scoreviz.model.training.diagnostics import diagnose
from scoreviz.model.training.result import TrainingResult, train_model
from scoreviz.model.training.scene import TrainScene
from scoreviz.plotting.export.figure_spec import Animation, AnimationFrame, FigureSpec
from scoreviz.plotting.export.slider import Slider, SliderStop
from scoreviz.plotting.marks import Plot
from scoreviz.scenes.files import scene_json
from scoreviz.workspaces.training.findings import findings
from scoreviz.workspaces.training.plots.registry import last_step, paced, shown_plots
from scoreviz.workspaces.training.summary import caption, key_numbers

_MOST_FRAMES = 40
_LAST_FRAME_MS = 2000


class _LazyPlots(Sequence[Plot]):
    """Plots made when first read, so that their further fits run on the thread that draws."""

    def __init__(self, count: int, make: Callable[[], list[Plot]]) -> None:
        self._count, self._make = count, cache(make)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return self._make()[index]


def train_figure(result: TrainingResult) -> FigureSpec:
    """Return the plots that the scene shows at its step, with an animation of the whole run."""
    scene = result.scene
    animation = Animation("GIF of the run", lambda: _run_frames(result), lambda: _slider(result))
    plots = _LazyPlots(len(scene.shown), lambda: shown_plots(result, scene.step, Progress()))
    return FigureSpec(plots, caption(result), scene_json(scene), animation)


def _run_frames(result: TrainingResult) -> Iterator[AnimationFrame]:
    steps, milliseconds = paced(last_step(result), _MOST_FRAMES)
    for step in steps:
        # The step leads a caption that is otherwise the same, so that the layout holds still.
        words = f"Step {step:,} of {steps[-1]:,}. {caption(result, steps[-1])}"
        pause = _LAST_FRAME_MS if step == steps[-1] else milliseconds
        yield AnimationFrame(shown_plots(result, step, Progress()), words, pause)


def _slider(result: TrainingResult) -> Slider:
    """Return a slider through the run. It needs no switch, as the plots show both links."""
    last = last_step(result)
    own = last if result.scene.step is None else min(result.scene.step, last)
    steps = sorted({*paced(last, _MOST_FRAMES)[0], own})
    mismatch = bool(result.pair.link) and not result.pair.matched

    def stop(_: int, position: int) -> SliderStop:
        step = steps[position]
        then = replace(result, scene=replace(result.scene, step=step))
        diagnosis = diagnose(then, Progress()) if step >= result.run.steps else None
        status = key_numbers(then, then.errors(step)), findings(then, diagnosis), mismatch
        return SliderStop(shown_plots(result, step, Progress()), caption(then), *status)

    return Slider("Step", [f"{step:,} of {last:,}" for step in steps], steps.index(own), stop)


def figure_of(scene: TrainScene) -> FigureSpec:
    """Train the scene's model, and return its figure."""
    return train_figure(train_model(scene, Progress()))
