"""The scene of Three classes, and its options."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from scoreviz.core.errors import InputError
from scoreviz.core.options import as_given, option
from scoreviz.core.scene import BaseScene
from scoreviz.model.multiclass.catalogue import (
    CLASS_LINKS,
    CLASS_LOSSES,
    parse_class_link,
    parse_class_loss,
)
from scoreviz.model.multiclass.vectors import (
    CLASS_NAMES,
    FEWEST_CLASSES,
    MOST_CLASSES,
    Vector,
    eta_text,
    parse_probabilities,
    parse_weights,
    vector_text,
)
from scoreviz.model.specs import MATCHED, Spec

_GRID = 1000  # a dragged η is in whole thousandths


@dataclass(frozen=True, kw_only=True)
class ClassScene(BaseScene):
    """Everything that the user has chosen for K classes. Make one with `ClassScene().changed`."""

    kind = "classes"

    eta: Vector = option(
        (Fraction(3, 5), Fraction(3, 10), Fraction(1, 10)),
        as_given,
        "The probabilities of 2 to 10 classes, as in '6:3:1', '0.6,0.3,0.1' or '60% 30% 10%'. "
        "They are divided by their sum.",
        write=eta_text,
        takes="str or sequence of number",
        always_copied=True,
    )
    loss: Spec = option(
        Spec("cross_entropy"),
        parse_class_loss,
        f"A loss with any parameters, as in 'focal:gamma=2': one of {', '.join(CLASS_LOSSES)}.",
        always_copied=True,
    )
    link: Spec = option(
        Spec(MATCHED),
        parse_class_link,
        f"A link, as in 'softmax:temperature=2': one of {', '.join(CLASS_LINKS)}.",
        always_copied=True,
    )
    weight: Vector = option(
        (Fraction(1),) * 3,
        as_given,
        "Each class's weight in the loss, as in '1:1:4', from 1e-6 to 1e6.",
        write=vector_text,
        takes="str or sequence of number",
    )
    plots: tuple[str, ...] = ("simplex", "risk", "recovery")
    typed_total: Fraction = field(default=Fraction(1), compare=False)  # η was divided by it

    def _reconcile(self, values: dict[str, Any]) -> None:
        """Read η and the weights together. A class that a new η adds has the weight 1."""
        super()._reconcile(values)
        if "eta" in values:
            values["eta"], values["typed_total"] = parse_probabilities(values["eta"])
        count = len(values.get("eta", self.eta))
        if "weight" in values:
            values["weight"] = parse_weights(values["weight"], count)
        else:
            values["weight"] = (*self.weight, *[Fraction(1)] * count)[:count]

    @property
    def count(self) -> int:
        return len(self.eta)

    @property
    def names(self) -> str:
        """The names of the classes, one letter each."""
        return CLASS_NAMES[: self.count]

    def dragged_to(self, point: Iterable[float], grid: int = _GRID) -> "ClassScene":
        """Return the scene with η at the multiples of 1/grid nearest to a point of the simplex."""
        return replace(self, eta=_on_grid(point, grid), typed_total=Fraction(1))

    def with_share(self, index: int, share: Fraction) -> "ClassScene":
        """Set one class's probability. The others keep their proportions, or share equally."""
        rest = 1 - self.eta[index]
        parts = [each / rest if rest else Fraction(1, self.count - 1) for each in self.eta]
        eta = [share if k == index else (1 - share) * part for k, part in enumerate(parts)]
        return replace(self.changed(eta=eta), typed_total=Fraction(1))

    def with_count(self, count: int) -> "ClassScene":
        """Drop the last classes, or add new ones that are as likely as the rarest."""
        if not FEWEST_CLASSES <= count <= MOST_CLASSES:
            raise InputError(f"There can be {FEWEST_CLASSES} to {MOST_CLASSES} classes.")
        parts = (*self.eta, *[min(filter(None, self.eta))] * count)[:count]
        resized = self.changed(eta=parts if any(parts) else [1] * count)
        return replace(resized, typed_total=Fraction(1))


def _on_grid(point: Iterable[float], grid: int) -> Vector:
    """Round probabilities to multiples of 1/grid that add up to 1, by largest remainder."""
    shares = [max(float(share), 0.0) for share in point]
    wanted = [grid * share / sum(shares) for share in shares]
    whole = [int(each) for each in wanted]
    neediest = sorted(range(len(whole)), key=lambda k: whole[k] - wanted[k])
    raised = neediest[: grid - sum(whole)]
    return tuple(Fraction(each + (k in raised), grid) for k, each in enumerate(whole))
