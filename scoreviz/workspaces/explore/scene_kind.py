"""How the explorer's scenes are read, solved and drawn, and what `scoreviz list` says of them."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from scoreviz.model.analysis import Analysis, analyze
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.scene import Scene
from scoreviz.model.specs import (
    MATCHED,
    Spec,
    build_link,
    build_loss,
    catalogue_specs,
    link_parameters,
)
from scoreviz.notation import text
from scoreviz.notation.names import link_name
from scoreviz.plotting.export.figure_spec import Animation, AnimationFrame, FigureSpec
from scoreviz.plotting.export.slider import Slider, SliderStop
from scoreviz.scenes.files import scene_json
from scoreviz.scenes.kind import Choices, SceneKind
from scoreviz.workspaces.explore.findings import findings
from scoreviz.workspaces.explore.plots.registry import (
    PLOTS,
    shown_plots,
    solve_and_cache,
    with_fixed_axes,
)
from scoreviz.workspaces.explore.summary import caption, key_numbers

_SWEEP = [Fraction(step, 40) for step in range(41)]
_FRAME_MS, _PAUSE_MS = 120, 900


def figure_of(scene: Scene) -> FigureSpec:
    """Return the scene's plots and caption, with an animation of a sweep of η."""
    analysis = analyze(scene)
    return FigureSpec(
        shown_plots(analysis),
        caption(analysis),
        scene_json(scene),
        Animation("GIF of a sweep of η", lambda: _sweep(scene), lambda: _slider(analysis)),
    )


def _sweep(scene: Scene) -> Iterator[AnimationFrame]:
    """Yield the frames in which η runs from 0 to 1, resting at 0, ½ and 1."""
    steady = with_fixed_axes(scene)
    for eta in _SWEEP:
        analysis = analyze(replace(steady, eta=eta))
        pause = _FRAME_MS if 2 * eta % 1 else _PAUSE_MS
        yield AnimationFrame(shown_plots(analysis), caption(analysis), pause)


def _slider(chosen: Analysis) -> Slider:
    """Return a slider through the sweep and the scene's own η, for the chosen and matching link."""
    scene, pair = chosen.scene, chosen.pair
    scenes, links = [scene], [link_name(pair)]
    if pair.matching and not pair.matched:
        scenes.append(scene.changed(link=MATCHED))
        links.append("matching link")
    etas, steady = sorted({*_SWEEP, scene.eta}), [with_fixed_axes(each) for each in scenes]

    def stop(link: int, position: int) -> SliderStop:
        eta = etas[position]
        beyond_axes = 0 < min(eta, 1 - eta) < _SWEEP[1]
        analysis = analyze(replace((scenes if beyond_axes else steady)[link], eta=eta))
        status = key_numbers(analysis)[:3], findings(analysis), not analysis.agrees
        return SliderStop(shown_plots(analysis), caption(analysis), *status)

    positions = [text.probability(eta) for eta in etas]
    return Slider("True probability η", positions, etas.index(scene.eta), stop, links)


def _choices() -> Choices:
    return {
        "Losses (--loss, --compare), with φ(t), or ℓ₊(t) on a positive and ℓ₋(t) on a negative": {
            spec.in_full(LOSSES[spec.name].parameters): build_loss(spec).full_formula
            for spec in catalogue_specs()
        },
        "Links (--link; all but the first take :scale=…,offset=…), with q(t)": {
            name: "whatever matches the loss" if name == MATCHED else build_link(Spec(name)).formula
            for name in link_parameters()
        },
        "Plots (--plot)": PLOTS.titles,
    }


KIND = SceneKind(
    default=Scene(),
    plots=PLOTS,
    solve=solve_and_cache,
    figure_spec=figure_of,
    choices=_choices,
)
