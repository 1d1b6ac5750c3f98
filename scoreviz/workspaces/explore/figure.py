"""Turns the explorer's scene into a figure to export."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from scoreviz.model.analysis import analyze
from scoreviz.model.scene import Scene
from scoreviz.plotting.export.figure_spec import Animation, AnimationFrame, FigureSpec
from scoreviz.scenes.files import scene_json
from scoreviz.workspaces.explore.plots.registry import shown_plots, with_fixed_axes
from scoreviz.workspaces.explore.summary import caption

_STEPS = 40
_FRAME_MS, _PAUSE_MS = 120, 900


def figure_of(scene: Scene) -> FigureSpec:
    """Return the scene's plots and caption, with an animation of a sweep of η."""
    analysis = analyze(scene)
    return FigureSpec(
        shown_plots(analysis),
        caption(analysis),
        scene_json(scene),
        Animation("GIF of a sweep of η", lambda: _sweep(scene)),
    )


def _sweep(scene: Scene) -> Iterator[AnimationFrame]:
    """Yield the frames in which η runs from 0 to 1, resting at 0, ½ and 1."""
    steady = with_fixed_axes(scene)
    for step in range(_STEPS + 1):
        analysis = analyze(replace(steady, eta=Fraction(step, _STEPS)))
        pause = _FRAME_MS if 2 * step % _STEPS else _PAUSE_MS
        yield AnimationFrame(shown_plots(analysis), caption(analysis), pause)
