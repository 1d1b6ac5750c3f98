"""The explorer's scene, ready to export."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from scoreviz.export.kinds import SceneKind
from scoreviz.export.save import Film, Sheet, Still
from scoreviz.export.scene_file import options_of, scene_json
from scoreviz.model.analysis import analyze
from scoreviz.model.scene import Scene
from scoreviz.plots.explore.registry import PLOTS, shown_plots, steadied, warmed
from scoreviz.report.explore.summary import caption

_STEPS = 40
_FRAME_MS, _PAUSE_MS = 120, 900


def sheet_of(scene: Scene, *, concealed: bool = False) -> Sheet:
    analysis = analyze(scene)
    return Sheet(
        shown_plots(analysis, concealed=concealed),
        caption(analysis, concealed),
        scene_json(scene),
        Film("GIF of a sweep of η", lambda: _sweep(scene)),
    )


def _sweep(scene: Scene) -> Iterator[Still]:
    """η runs from 0 to 1, resting at 0, ½ and 1."""
    steady = steadied(scene)
    for step in range(_STEPS + 1):
        analysis = analyze(replace(steady, eta=Fraction(step, _STEPS)))
        pause = _FRAME_MS if 2 * step % _STEPS else _PAUSE_MS
        yield Still(shown_plots(analysis), caption(analysis), pause)


KIND = SceneKind("explain", Scene.changed, Scene(), PLOTS, options_of, sheet_of, warmed)
