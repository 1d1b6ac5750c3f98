"""What `scoreviz list` prints."""

from collections.abc import Mapping

from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.specs import MATCHED, Spec, build_link, build_loss, link_parameters
from scoreviz.report.text import formula_plain


def usage(name: str) -> str:
    """A loss's name, with its default settings."""
    settings = ",".join(f"{key}={p.default:g}" for key, p in LOSSES[name].parameters.items())
    return f"{name}:{settings}" if settings else name


def listing(plots: Mapping[str, str]) -> str:
    sections = {
        "Losses (--loss, --compare), with φ(t)": {
            usage(name): build_loss(Spec(name)).formula for name in LOSSES
        },
        "Links (--link; all but the first take :scale=…,offset=…), with q(t)": {
            name: "whatever matches the loss" if name == MATCHED else build_link(Spec(name)).formula
            for name in link_parameters()
        },
        "Plots (--plot)": plots,
    }
    return "\n\n".join(
        "\n".join([title, *(f"  {name:<31}{formula_plain(what)}" for name, what in rows.items())])
        for title, rows in sections.items()
    )
