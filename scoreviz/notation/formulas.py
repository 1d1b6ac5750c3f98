"""Writes a scene's loss, minimizer and links as lines of LaTeX for a narrow column."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from scoreviz.core.numbers import short_text
from scoreviz.model.analysis import Analysis
from scoreviz.model.formula.reading.tree import Node
from scoreviz.model.link_choice import LinkChoice, LinkFormula, link_for
from scoreviz.model.loss_choice import Formula, LossChoice, MadeLoss, read_formula
from scoreviz.model.loss_link_pair import LossLinkPair, Objective
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.losses.loss import Loss
from scoreviz.model.specs import MATCHED
from scoreviz.notation import text
from scoreviz.notation.latex import expression, latex_lines, lines_of, tree_latex, unbroken

Lines = tuple[str, ...]


class Formulas(NamedTuple):
    """The lines of each formula of a scene, which are empty where there is none to give."""

    loss: Lines
    minimizer: Lines
    link: Lines
    matching: Lines  # only beside a link that does not match, and without 'q(t) ='


def formulas(analysis: Analysis) -> Formulas:
    """Return a scene's formulas. They do not depend on η, so each η gets the same object."""
    return _formulas(analysis.pair, analysis.scene.loss, analysis.recognized.pair)


@lru_cache(maxsize=32)
def _formulas(pair: LossLinkPair, choice: LossChoice, recognized: LossLinkPair) -> Formulas:
    best = recognized.matching
    matching = lines_of(best.formula) if best and not pair.matched else ()
    loss = _typed(choice) if isinstance(choice, Formula) else _loss(pair.loss)
    if isinstance(choice, MadeLoss):
        loss += _chosen_link(choice.link, "g", "f")
    link = _link(recognized)
    if pair.chosen != recognized.chosen:
        link = _link(pair) + link
    return Formulas(loss, _minimizer(recognized.objective), link, matching)


@lru_cache(maxsize=32)
def risk_lines(objective: Objective) -> Lines:
    """Return the definition of the conditional risk, on one line that is wider than the column."""
    factor = "η" if objective.weight == 1 else "w η"
    return (expression(f"C(η, t) = {risk_definition(objective.loss.symmetric, factor)}"),)


def risk_definition(symmetric: bool, factor: str) -> str:
    """Return the sum that defines the conditional risk as display text, given class +1's factor."""
    positive, negative = ("φ(t)", "φ(−t)") if symmetric else ("ℓ₊(t)", "ℓ₋(t)")
    return f"{factor} {positive} + (1 − η) {negative}"


def _typed(formula: Formula) -> Lines:
    read = read_formula(formula)
    first = r"\ell_{+}" if read.negative else r"\phi(t) = \ell_{+}"
    return (*latex_lines(read.shown[0], first), *latex_lines(read.shown[1], r"\ell_{-}"))


def loss_in_one_line(analysis: Analysis) -> Lines:
    """Return the loss for one line, with a typed loss's parameter values after it."""
    choice = analysis.scene.loss
    values = read_formula(choice).parameters if isinstance(choice, Formula) else {}
    return unbroken([*formulas(analysis).loss, *parameter_lines(values)])


def parameter_lines(values: Mapping[str, Fraction]) -> list[str]:
    """Return a line for the value of each parameter of a typed formula."""
    return [f"{tree_latex(Node(k))} = {expression(short_text(v))}" for k, v in values.items()]


def _loss(loss: Loss) -> Lines:
    if loss.negative:
        return lines_of(f"ℓ₊(t) = {loss.formula}") + lines_of(f"ℓ₋(t) = {loss.negative.formula}")
    return lines_of(f"φ(t) = {loss.formula}")


def _minimizer(objective: Objective) -> Lines:
    formula = objective.loss.minimizer_formula
    if not formula:
        return ()
    if " for " not in formula:  # at η = 0 and 1 most losses have no minimizer, or many
        formula += " for 0 < η < 1"
    if objective.weight == 1:
        return lines_of(f"t^{{*}}(η) = {formula}")
    lines = lines_of(f"t^{{*}} = {formula.replace('η', 'p')}, where p = w η / (w η + 1 − η)")
    return *lines, r"w\text{: the class weight}"  # without its value, a drag typesets nothing


def _link(pair: LossLinkPair) -> Lines:
    if isinstance(pair.chosen, LinkFormula):  # without the values, which its sliders show
        return tuple(latex_lines(pair.chosen.shown, "q"))
    if pair.chosen.name != MATCHED:
        return _chosen_link(pair.chosen, "q")
    return lines_of(f"q(t) = {pair.link.formula}") if pair.link else ()


def _chosen_link(choice: LinkChoice, name: str, loss_letter: str = "") -> Lines:
    """Write a named or typed link. A loss that its formula mentions is renamed `loss_letter`."""
    if isinstance(choice, LinkFormula):
        return (*latex_lines(choice.shown, name), *parameter_lines(choice.parameters))
    formula = link_for(choice).formula
    if loss_letter:
        formula = re.sub("[φℓ]", loss_letter, formula)
    lines = lines_of(f"{name}(t) = {formula}")
    if choice.name not in LOSSES:
        return lines
    # A named link has parameters of its own, and its φ need not be the scene's loss.
    entry = LOSSES[choice.name]
    if "′" in formula:
        lines += (rf"{expression(formula[0])}\text{{: {text.in_sentence(entry.title)} loss}}",)
    values = choice.values(entry.parameters)
    settings = (f"{entry.parameters[key].symbol} = {short_text(v)}" for key, v in values.items())
    return (*lines, *map(expression, settings))
