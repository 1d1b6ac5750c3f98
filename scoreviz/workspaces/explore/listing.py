"""What `scoreviz list` prints."""

from collections.abc import Mapping

from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.specs import (
    MATCHED,
    Spec,
    build_link,
    build_loss,
    catalogue_specs,
    link_parameters,
)
from scoreviz.notation.text import formula_plain


def usage(spec: Spec) -> str:
    """A loss's name, with the value of each of its settings."""
    values = spec.values(LOSSES[spec.name].parameters)
    return str(Spec(spec.name, tuple(values.items())))


def listing(plots: Mapping[str, str], further: Mapping[str, Mapping[str, str]]) -> str:
    sections = {
        "Losses (--loss, --compare), with φ(t), or ℓ₊(t) on a positive and ℓ₋(t) on a negative": {
            usage(spec): build_loss(spec).full_formula for spec in catalogue_specs()
        },
        "Links (--link; all but the first take :scale=…,offset=…), with q(t)": {
            name: "whatever matches the loss" if name == MATCHED else build_link(Spec(name)).formula
            for name in link_parameters()
        },
        "Plots (--plot)": plots,
        **further,
    }
    return "\n\n".join(
        "\n".join([title, *(f"  {name:<32}{formula_plain(what)}" for name, what in rows.items())])
        for title, rows in sections.items()
    )
