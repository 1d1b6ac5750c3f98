"""Writes the manual's catalogue page. Run: .venv/bin/python scripts/catalogue_page.py"""

from fractions import Fraction
from pathlib import Path

from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.posterior import Posterior
from scoreviz.model.specs import STANDARD_LINKS, Spec, build_loss
from scoreviz.report import text

PAGE = Path(__file__).parents[1] / "resources" / "manual" / "catalogue.md"


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def page():
    losses = {name: build_loss(Spec(name)) for name in LOSSES}
    plain, answer = text.formula_plain, {True: "yes", False: "no"}
    formulas = [
        [f"`{name}`", plain(loss.formula), plain(loss.best_formula) or "found numerically"]
        for name, loss in losses.items()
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
        "`scripts/catalogue_page.py` writes this page from the code.",
        "## Losses",
        table(["Name", "φ(t)", "t\\*(η)"], formulas),
        "## Parameters",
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
