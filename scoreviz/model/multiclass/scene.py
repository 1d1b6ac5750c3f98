"""Everything that the user has chosen for K classes: one frozen value, validated in one place."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction

from scoreviz.core.errors import InputError, unknown_name
from scoreviz.core.framing import FRAMING_READERS, BaseScene, Reader
from scoreviz.model.multiclass.catalogue import parse_class_link, parse_class_loss
from scoreviz.model.multiclass.vectors import (
    CLASS_NAMES,
    FEWEST_CLASSES,
    MOST_CLASSES,
    Vector,
    parse_probabilities,
    parse_weights,
)
from scoreviz.model.specs import MATCHED, Spec

_GRID = 1000  # a dragged η is in whole thousandths


@dataclass(frozen=True, kw_only=True)
class ClassScene(BaseScene):
    """Make one with `ClassScene().changed(...)`, which reads each option and solves nothing."""

    kind = "classes"

    eta: Vector = (Fraction(3, 5), Fraction(3, 10), Fraction(1, 10))  # adds up to exactly 1
    loss: Spec = Spec("cross_entropy")  # noqa: RUF009 (a Spec is immutable)
    link: Spec = Spec(MATCHED)  # noqa: RUF009
    weight: Vector = (Fraction(1),) * 3
    plots: tuple[str, ...] = ("simplex", "risk", "recovery")
    typed_total: Fraction = field(default=Fraction(1), compare=False)  # η was divided by it

    def changed(self, /, **options: object) -> "ClassScene":
        """The options are the fields. A class that a new η adds has the weight 1."""
        if unknown := [key for key in options if key not in _OPTIONS]:
            raise unknown_name("option", unknown[0], _OPTIONS)
        values = {key: _READERS[key](options[key]) for key in options if key in _READERS}
        if "eta" in options:
            values["eta"], values["typed_total"] = parse_probabilities(options["eta"])
        count = len(values.get("eta", self.eta))
        values["weight"] = (*self.weight, *[Fraction(1)] * count)[:count]
        if "weight" in options:
            values["weight"] = parse_weights(options["weight"], count)
        if "plots" in values:
            values.setdefault("enlarged", None)
        return replace(self, **values)

    @property
    def count(self) -> int:
        return len(self.eta)

    @property
    def names(self) -> str:
        """One letter a class."""
        return CLASS_NAMES[: self.count]

    def dragged_to(self, point: Iterable[float], grid: int = _GRID) -> "ClassScene":
        """With η at the multiples of 1/grid nearest to a point of the simplex."""
        return replace(self, eta=_on_grid(point, grid), typed_total=Fraction(1))

    def with_share(self, index: int, share: Fraction) -> "ClassScene":
        """With one class's probability set. The others keep their proportions, or part equally."""
        rest = 1 - self.eta[index]
        parts = [each / rest if rest else Fraction(1, self.count - 1) for each in self.eta]
        eta = [share if k == index else (1 - share) * part for k, part in enumerate(parts)]
        return replace(self.changed(eta=eta), typed_total=Fraction(1))

    def with_count(self, count: int) -> "ClassScene":
        """With the last classes dropped, or new ones added that are as likely as the rarest."""
        if not FEWEST_CLASSES <= count <= MOST_CLASSES:
            raise InputError(f"There can be {FEWEST_CLASSES} to {MOST_CLASSES} classes.")
        parts = (*self.eta, *[min(filter(None, self.eta))] * count)[:count]
        resized = self.changed(eta=parts if any(parts) else [1] * count)
        return replace(resized, typed_total=Fraction(1))


def _on_grid(point: Iterable[float], grid: int) -> Vector:
    """Rounded down, and then up where most was lost, until they add up to 1."""
    shares = [max(float(share), 0.0) for share in point]
    wanted = [grid * share / sum(shares) for share in shares]
    whole = [int(each) for each in wanted]
    neediest = sorted(range(len(whole)), key=lambda k: whole[k] - wanted[k])
    raised = neediest[: grid - sum(whole)]
    return tuple(Fraction(each + (k in raised), grid) for k, each in enumerate(whole))


_READERS: dict[str, Reader] = {"loss": parse_class_loss, "link": parse_class_link} | FRAMING_READERS
_OPTIONS = ("eta", "weight", *_READERS)
