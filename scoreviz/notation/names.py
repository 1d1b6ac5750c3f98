"""Names losses and links in words, and says how a typed loss was interpreted."""

from dataclasses import dataclass

from scoreviz.core.numbers import short_text
from scoreviz.model.analysis import Analysis
from scoreviz.model.formula.reading.tree import plain_text
from scoreviz.model.formula.reading.vocabulary import symbol
from scoreviz.model.link_choice import LinkFormula, link_for
from scoreviz.model.loss_choice import Formula, LossChoice, MadeLoss, read_formula
from scoreviz.model.loss_link_pair import LossLinkPair, Objective
from scoreviz.model.losses.loss import Loss
from scoreviz.model.specs import build_link, build_loss
from scoreviz.notation import text
from scoreviz.notation.inline import marked


def _with_noun(title: str, noun: str) -> str:
    name, bracket, settings = text.in_sentence(title).partition(" (")
    return f"{name} {noun}{bracket}{settings}"


def loss_name(loss: Loss) -> str:
    return _with_noun(loss.title, "loss")


def compared_loss_name(loss: Loss) -> str:
    """Return a loss's name, or a typed loss's formula, which tells it from other typed ones."""
    return loss.full_formula if loss.numerical else loss_name(loss)


def figure_name(choice: LossChoice, loss: Loss) -> str:
    """Return a loss's name for a figure, with any typed formula in it marked to be typeset."""
    if isinstance(choice, MadeLoss) and isinstance(choice.link, LinkFormula):
        return loss_name(loss).replace(str(choice.link), marked(link_for(choice.link).formula))
    if not isinstance(choice, Formula):
        return loss_name(loss)
    if loss.negative is None:
        return marked(loss.formula)
    return f"ℓ₊ = {marked(loss.formula)}; ℓ₋ = {marked(loss.negative.formula)}"


def link_name(pair: LossLinkPair) -> str:
    if pair.link is None:
        return missing_link(pair).lower()
    if pair.link is pair.matching:
        return "matching link"
    return _with_noun(pair.link.title, "link")


def agreements(analysis: Analysis) -> tuple[str, str]:
    """Say which named loss, and which named link, the chosen ones agree with. Either may be ''."""
    loss, link = analysis.equivalent_loss, analysis.equivalent_link
    start = "A search finds that this {} agrees with the {}."
    return (
        start.format("loss", loss_name(build_loss(loss))) if loss else "",
        start.format("link", _with_noun(build_link(link).title, "link")) if link else "",
    )


def missing_link(pair: LossLinkPair) -> str:
    """Say that a loss has no link, or that the search could not tell."""
    if pair.objective.recoverable_range:
        return "No link covers every η"
    return "No link exists" if pair.loss.has_link is False else "No link established"


def link_range(objective: Objective) -> tuple[str, str]:
    """Return a gist for a loss without a link, and a sentence on any range where it has one."""
    if not objective.recoverable_range:
        return "No link can recover every η from the score.", ""
    low, high = map(text.probability, objective.recoverable_range)
    return "A link exists only on a range of η.", f"It runs from {low} to {high}. "


@dataclass(frozen=True)
class AsRead:
    """A typed loss as it was interpreted. `Explanation` documents the attributes."""

    positive: str
    negative: str
    parameters: dict[str, float]
    assumed: list[str]


def as_read(choice: LossChoice) -> AsRead | None:
    """Return how a typed loss was interpreted, or None for a named loss."""
    if not isinstance(choice, Formula):
        return None
    read = read_formula(choice)
    positive, negative = map(plain_text, read.shown)
    values = {name: float(value) for name, value in read.parameters.items()}
    return AsRead(positive, negative, values, assumptions(choice))


def assumptions(choice: LossChoice) -> list[str]:
    """Return a phrase for each thing that was assumed in interpreting a typed loss."""
    if not isinstance(choice, Formula):
        return []
    read = read_formula(choice)
    defaults = (f"{symbol(n)} = {read.parameters[n]} by default" for n in read.defaulted)
    return [*read.assumed, *defaults]


def rows_as_read(choice: LossChoice) -> list[tuple[str, str]]:
    """Return a typed loss's interpretation as captions and values, for a terminal."""
    if not isinstance(choice, Formula) or not (found := as_read(choice)):
        return []
    given = [f"{symbol(name)} = {short_text(value)}" for name, value in choice.settings]
    where = "; ".join(given + found.assumed)
    rows = [("loss on positives", found.positive), ("loss on negatives", found.negative)]
    return [*rows, ("where", where)] if where else rows
