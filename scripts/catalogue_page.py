"""Writes the manual's catalogue page. Run: .venv/bin/python scripts/catalogue_page.py"""

from fractions import Fraction
from pathlib import Path

from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.losses.properties import sign_change
from scoreviz.model.minimizer import Posterior
from scoreviz.model.specs import STANDARD_LINKS, build_loss, catalogue_specs, parse_loss
from scoreviz.notation import text

PAGE = Path(__file__).parents[1] / "resources" / "manual" / "catalogue.md"


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def page():
    losses = {str(spec): build_loss(spec) for spec in catalogue_specs()}
    plain, answer = text.formula_plain, {True: "yes", False: "no"}
    formulas = [
        [f"`{name}`", plain(loss.formula), plain(loss.minimizer_formula) or "found numerically"]
        for name, loss in losses.items()
        if loss.symmetric
    ]
    pairs = [
        [
            f"`{name}`",
            *(plain(side.formula) for side in loss.sides),
            plain(loss.minimizer_formula) or "found numerically",
            text.probability(change) if (change := sign_change(loss)) else "never",
        ]
        for name, loss in losses.items()
        if not loss.symmetric
    ]
    properties = [
        [
            f"`{name}`",
            *(text.scores(loss.minimizer(Posterior.of(Fraction(k, 4)))) for k in (2, 3, 4)),
            *(answer[claim] for claim in (loss.convex, loss.calibrated)),
            plain(loss.link.formula) if loss.link else "none",
        ]
        for name, loss in losses.items()
    ]
    parameters = [
        [f"`{name}:{key}={p.default:g}`", p.symbol, f"{p.low:g} to {p.high:g}"]
        for name, entry in LOSSES.items()
        for key, p in entry.parameters.items()
    ]
    links = [[f"`{name}`", plain(link.formula)] for name, link in STANDARD_LINKS.items()]
    sections = [
        "# The catalogue",
        "```sh\nscoreviz --loss focal:gamma=3 --link probit:scale=0.5\n```",
        "A loss or a link is chosen by its name, with any parameters after a colon. Below, φ is\n"
        "the surrogate loss and t\\* is the minimizer of the conditional risk, for 0 < η < 1.\n"
        "`scripts/catalogue_page.py` writes this page from the code.",
        "## Margin losses",
        table(["Name", "φ(t)", "t\\*(η)"], formulas),
        "## Two-sided losses",
        table(["Name", "ℓ₊(t)", "ℓ₋(t)", "t\\*(η)", "Sign changes at η"], pairs),
        "## Parameters",
        "`focal` has no α unless one is given. With α = ½ it is half the plain focal loss.",
        "`beta` is the proper scoring rule of σ(t) with the weight function η^(α−1) (1 − η)^(β−1)\n"
        "(Buja, Stuetzle and Shen, 2005). With α ≠ β it is two-sided: φ above is its ℓ₊, and\n"
        f"ℓ₋ is {plain(build_loss(parse_loss('beta:alpha=1')).sides[1].formula)}. "
        "It is convex when neither α nor β is above 0.",
        table(["With its default", "Symbol", "Range"], parameters),
        "## Properties",
        "At the default parameters. → marks an infimum that no score attains.",
        table(
            ["Name", "t\\* at ½", "at 3/4", "at 1", "Convex", "Classification-calibrated", "Link"],
            properties,
        ),
        "## Links",
        table(["Name", "q(t)"], links),
        "`matched` is whatever matches the present loss and weight. Each loss that has a link\n"
        "lends it under its own name, with its parameters. A named link also takes `scale` and\n"
        "`offset`, and is then q(scale·t + offset).",
    ]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
