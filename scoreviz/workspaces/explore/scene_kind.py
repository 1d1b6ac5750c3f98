"""How the explorer's scenes are read, solved and drawn, and what `scoreviz list` says of them."""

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
from scoreviz.scenes.kind import Choices, SceneKind
from scoreviz.workspaces.explore.figure import figure_of
from scoreviz.workspaces.explore.plots.registry import PLOTS, solve_and_cache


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
