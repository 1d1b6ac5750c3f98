"""The loss of a scene: one of the catalogue, or a typed formula.

Code that holds a `LossChoice` need not ask which. A formula has a name that no built-in loss has,
and `loss_for` builds either kind.
"""

from dataclasses import dataclass

from scoreviz.model.formula.syntax import parse, tidy
from scoreviz.model.losses.loss import Loss
from scoreviz.model.specs import Spec, build_loss


@dataclass(frozen=True)
class Formula:
    text: str
    name = "formula"

    def __str__(self) -> str:
        return self.text


LossChoice = Spec | Formula


def parse_formula(text: object) -> Formula:
    """Checks the syntax alone. Whether the formula is a loss shows once it is solved."""
    parse(text)
    return Formula(tidy(text))


def loss_for(choice: LossChoice) -> Loss:
    """Slow for a new formula, and raises InputError for one that is no loss."""
    if isinstance(choice, Spec):
        return build_loss(choice)
    from scoreviz.model.formula.typed_loss import typed_loss  # slow to import

    return typed_loss(choice.text)


def as_option(choice: LossChoice) -> dict[str, str]:
    """The option that chooses this loss, on the command line or in a file."""
    return {"formula" if isinstance(choice, Formula) else "loss": str(choice)}
