"""The part of `scoreviz list` about more than two classes."""

from collections.abc import Mapping

from scoreviz.model.losses.catalogue import Parameter
from scoreviz.model.multiclass.catalogue import CLASS_LINKS, CLASS_LOSSES, build_class_loss
from scoreviz.model.specs import Spec


def _usage(name: str, parameters: dict[str, Parameter]) -> str:
    return str(Spec(name, tuple(Spec(name).values(parameters).items())))


def class_sections(plots: Mapping[str, str]) -> dict[str, Mapping[str, str]]:
    return {
        "Losses on K scores (classes --loss), with ℓ_y(t)": {
            _usage(name, entry.parameters): build_class_loss(Spec(name)).formula
            for name, entry in CLASS_LOSSES.items()
        },
        "Links from K scores (classes --link)": {
            _usage(name, entry.parameters): entry.formula for name, entry in CLASS_LINKS.items()
        },
        "Plots of K classes (classes --plot)": plots,
    }
