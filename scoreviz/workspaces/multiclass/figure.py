"""Turns a scene of K classes into a figure to export."""

from collections.abc import Iterator

from scoreviz.model.multiclass.analysis import analyze_classes
from scoreviz.model.multiclass.positions import tour
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.plotting.export.figure_spec import Animation, AnimationFrame, FigureSpec
from scoreviz.scenes.files import scene_json
from scoreviz.workspaces.multiclass.plots.registry import shown_plots, with_fixed_axes
from scoreviz.workspaces.multiclass.summary import caption

_STEPS = 9  # from one stop of the tour to the next
_FRAME_MS, _PAUSE_MS = 120, 700


def figure_of(scene: ClassScene) -> FigureSpec:
    """Return the scene's plots and caption, with an animation of η's tour."""
    analysis = analyze_classes(scene)
    animation = Animation("GIF of a tour of η", lambda: _tour_frames(scene))
    return FigureSpec(shown_plots(analysis), caption(analysis), scene_json(scene), animation)


def _tour_frames(scene: ClassScene) -> Iterator[AnimationFrame]:
    steady = with_fixed_axes(scene)
    for step, eta in enumerate(tour(scene.count, _STEPS)):
        analysis = analyze_classes(steady.changed(eta=eta))
        # Without η, which the plots show, the caption and so the layout hold still.
        words = caption(analysis).partition(" · ")[2]
        yield AnimationFrame(
            shown_plots(analysis), words, _FRAME_MS if step % _STEPS else _PAUSE_MS
        )
