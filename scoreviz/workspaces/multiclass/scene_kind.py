"""How scenes of K classes are read, solved and drawn, and what `scoreviz list` says of them."""

from scoreviz.model.multiclass.analysis import analyze_classes
from scoreviz.model.multiclass.catalogue import CLASS_LINKS, CLASS_LOSSES, build_class_loss
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.model.specs import Spec
from scoreviz.scenes.kind import Choices, SceneKind
from scoreviz.workspaces.multiclass.figure import figure_of
from scoreviz.workspaces.multiclass.plots.registry import CLASS_PLOTS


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
