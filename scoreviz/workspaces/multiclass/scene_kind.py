"""How scenes of K classes are read, solved and drawn, and what `scoreviz list` says of them."""

from collections.abc import Iterator

from scoreviz.model.multiclass.analysis import ClassAnalysis, analyze_classes
from scoreviz.model.multiclass.catalogue import CLASS_LINKS, CLASS_LOSSES, build_class_loss
from scoreviz.model.multiclass.geometry import tour
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.model.specs import MATCHED, Spec
from scoreviz.plotting.export.figure_spec import Animation, AnimationFrame, FigureSpec
from scoreviz.plotting.export.slider import Slider, SliderStop
from scoreviz.scenes.files import scene_json
from scoreviz.scenes.kind import Choices, SceneKind
from scoreviz.workspaces.multiclass.findings import (
    caption,
    findings,
    key_numbers,
    link_name,
    numbers,
)
from scoreviz.workspaces.multiclass.plots.registry import CLASS_PLOTS, shown_plots, with_fixed_axes

_STEPS = 9  # from one stop of the tour to the next
_FRAME_MS, _PAUSE_MS = 120, 700


def figure_of(scene: ClassScene) -> FigureSpec:
    """Return the scene's plots and caption, with an animation of η's tour."""
    analysis = analyze_classes(scene)
    animation = Animation(
        "GIF of a tour of η", lambda: _tour_frames(scene), lambda: _slider(analysis)
    )
    return FigureSpec(shown_plots(analysis), caption(analysis), scene_json(scene), animation)


def _tour_frames(scene: ClassScene) -> Iterator[AnimationFrame]:
    steady = with_fixed_axes(scene)
    for step, eta in enumerate(tour(scene.count, _STEPS)):
        analysis = analyze_classes(steady.changed(eta=eta))
        # Without η, which the plots show, the caption and so the layout hold still.
        words = caption(analysis).partition(" · ")[2]
        pause = _FRAME_MS if step % _STEPS else _PAUSE_MS
        yield AnimationFrame(shown_plots(analysis), words, pause)


def _slider(chosen: ClassAnalysis) -> Slider:
    """Return a slider from the scene's own η along the tour, for the chosen and matching link."""
    scene, pair = chosen.scene, chosen.pair
    scenes, links = [scene], [link_name(pair)]
    if pair.loss.link and not pair.matched:
        scenes.append(scene.changed(link=MATCHED))
        links.append("matching link")
    etas = [scene.eta, *tour(scene.count, _STEPS)]
    steady = [with_fixed_axes(each) for each in scenes]

    def stop(link: int, position: int) -> SliderStop:
        start = (steady if position else scenes)[link]
        analysis = analyze_classes(start.changed(eta=etas[position]))
        status = key_numbers(analysis)[:3], findings(analysis), not analysis.recovers
        return SliderStop(shown_plots(analysis), caption(analysis), *status)

    return Slider("Tour of η", [numbers(eta) for eta in etas], 0, stop, links)


def _choices() -> Choices:
    return {
        "Losses on K scores (classes --loss), with ℓ_y(t)": {
            Spec(name).in_full(entry.parameters): build_class_loss(Spec(name)).formula
            for name, entry in CLASS_LOSSES.items()
        },
        "Links from K scores (classes --link)": {
            Spec(name).in_full(entry.parameters): entry.formula
            for name, entry in CLASS_LINKS.items()
        },
        "Plots of K classes (classes --plot)": CLASS_PLOTS.titles,
    }


KIND = SceneKind(
    default=ClassScene(),
    plots=CLASS_PLOTS,
    solve=analyze_classes,
    figure_spec=figure_of,
    choices=_choices,
)
