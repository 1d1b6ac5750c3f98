"""A scene of K classes, ready to export."""

from collections.abc import Iterator
from typing import Any

from scoreviz.model.multiclass.analysis import ClassAnalysis, analyze_classes
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.model.multiclass.vectors import eta_text, vector_text
from scoreviz.plotting.export.figure_spec import Animation, AnimationFrame, FigureSpec
from scoreviz.scenes.files import scene_json
from scoreviz.scenes.kind import SceneKind
from scoreviz.workspaces.multiclass.plots.registry import CLASS_PLOTS, shown_plots, steadied, tour
from scoreviz.workspaces.multiclass.summary import caption

_STEPS = 9  # from one stop of the tour to the next
_FRAME_MS, _PAUSE_MS = 120, 700


def classes_figure(analysis: ClassAnalysis, scene_text: str = "") -> FigureSpec:
    """The plots that the analysis's scene shows, with a film of η's tour."""
    animation = Animation("GIF of a tour of η", lambda: _toured(analysis.scene))
    plots = shown_plots(analysis)
    return FigureSpec(plots, caption(analysis), scene_text, animation)


def _toured(scene: ClassScene) -> Iterator[AnimationFrame]:
    steady = steadied(scene)
    for step, eta in enumerate(tour(scene.count, _STEPS)):
        analysis = analyze_classes(steady.changed(eta=eta))
        # Without η, which the plots show, the caption and so the layout hold still.
        words = caption(analysis).partition(" · ")[2]
        yield AnimationFrame(
            shown_plots(analysis), words, _FRAME_MS if step % _STEPS else _PAUSE_MS
        )


def options_of(scene: ClassScene) -> dict[str, Any]:
    """Plain values that `ClassScene().changed` turns back into this scene."""
    return {
        "eta": eta_text(scene.eta),
        "loss": str(scene.loss),
        "link": str(scene.link),
        "weight": vector_text(scene.weight),
        **scene.framing_options(),
    }


def figure_of(scene: ClassScene) -> FigureSpec:
    return classes_figure(analyze_classes(scene), scene_json(scene))


KIND = SceneKind(
    "classes", ClassScene.changed, ClassScene(), CLASS_PLOTS, options_of, figure_of, analyze_classes
)
