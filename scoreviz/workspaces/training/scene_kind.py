"""How Train's scenes are read, solved and drawn, and what `scoreviz list` says of them."""

from collections.abc import Iterator

from scoreviz.core.progress import Progress
from scoreviz.model.specs import MATCHED
from scoreviz.model.training.data import PRESETS
from scoreviz.model.training.demonstrations import DEMONSTRATIONS
from scoreviz.model.training.diagnostics import diagnose, spread_steps
from scoreviz.model.training.result import TrainingResult, train_model
from scoreviz.model.training.scene import MODELS, ModelKind, TrainScene
from scoreviz.plotting.export.figure_spec import Animation, AnimationFrame, FigureSpec
from scoreviz.plotting.export.slider import Slider, SliderStop
from scoreviz.plotting.marks import Plot
from scoreviz.scenes.files import scene_json
from scoreviz.scenes.kind import Choices, SceneKind
from scoreviz.workspaces.training.findings import caption, findings, key_numbers, link_name
from scoreviz.workspaces.training.plots import TRAIN_PLOTS, TrainingFrame

_MOST_FRAMES = 40
_RUN_MS, _SLOWEST_MS, _LAST_FRAME_MS = 4000, 450, 2000


def figure_of(scene: TrainScene) -> FigureSpec:
    """Return the plots that the scene shows at its step, with an animation of the whole run."""
    result = train_model(scene, Progress())
    animation = Animation("GIF of the run", lambda: _run_frames(result), lambda: _slider(result))
    return FigureSpec(_plots(result), caption(result), scene_json(scene), animation)


def paced(result: TrainingResult, frames: int) -> tuple[list[int], int]:
    """Return the steps to play in at most this many frames, and the milliseconds for each."""
    steps = spread_steps(result.last_step, frames)
    return steps, min(_RUN_MS // len(steps), _SLOWEST_MS)


def _plots(result: TrainingResult) -> list[Plot]:
    return TRAIN_PLOTS.plots(result.scene, TrainingFrame(result))


def _run_frames(result: TrainingResult) -> Iterator[AnimationFrame]:
    steps, milliseconds = paced(result, _MOST_FRAMES)
    for step in steps:
        # The step leads a caption that is otherwise the same, so that the layout holds still.
        words = f"Step {step:,} of {steps[-1]:,}. {caption(result.at(None))}"
        pause = _LAST_FRAME_MS if step == steps[-1] else milliseconds
        yield AnimationFrame(_plots(result.at(step)), words, pause)


def _slider(chosen: TrainingResult) -> Slider:
    """Return a slider through the run, for the chosen and the matching link."""
    results, last = [chosen], chosen.last_step
    own = chosen.scene.step_within(last)
    if chosen.pair.matching and not chosen.pair.matched:
        results.append(train_model(chosen.scene.changed(link=MATCHED), Progress()))
    steps = sorted({*spread_steps(last, _MOST_FRAMES), own})

    def stop(link: int, position: int) -> SliderStop:
        then = results[link].at(steps[position])
        found = findings(then, diagnose(then.scene, Progress()) if then.is_final else None)
        mismatch = bool(then.pair.link) and not then.pair.matched
        return SliderStop(_plots(then), caption(then), key_numbers(then), found, mismatch)

    positions = [f"{step:,} of {last:,}" for step in steps]
    return Slider("Step", positions, steps.index(own), stop, list(map(link_name, results)))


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
