"""A scene of K classes, ready to export."""

from collections.abc import Iterator

from scoreviz.export.save import Film, Sheet, Still
from scoreviz.model.classes.analysis import ClassAnalysis, analyze_classes
from scoreviz.model.classes.scene import ClassScene
from scoreviz.plots.classes.registry import shown_plots, steadied, tour
from scoreviz.report.classes.summary import caption

_STEPS = 9  # from one stop of the tour to the next
_FRAME_MS, _PAUSE_MS = 120, 700


def classes_sheet(
    analysis: ClassAnalysis, scene_text: str = "", *, concealed: bool = False
) -> Sheet:
    """The plots that the analysis's scene shows, with a film of η's tour."""
    film = Film("GIF of a tour of η", lambda: _toured(analysis.scene))
    plots = shown_plots(analysis, concealed=concealed)
    return Sheet(plots, caption(analysis, concealed), scene_text, film)


def _toured(scene: ClassScene) -> Iterator[Still]:
    steady = steadied(scene)
    for step, eta in enumerate(tour(scene.count, _STEPS)):
        analysis = analyze_classes(steady.changed(eta=eta))
        # Without η, which the plots show, the caption and so the layout hold still.
        words = caption(analysis).partition(" · ")[2]
        yield Still(shown_plots(analysis), words, _FRAME_MS if step % _STEPS else _PAUSE_MS)
