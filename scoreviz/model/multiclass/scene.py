"""The scene of Three classes, with one number for each class in its η and in its weights.

These can be given as 6:3:1, '0.6, 0.3, 0.1', '60% 30% 10%' or a list.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.numbers import exact_text, parse_between, parse_number, short_text
from scoreviz.core.options import as_given, option
from scoreviz.core.scene import BaseScene
from scoreviz.model.multiclass.catalogue import (
    CLASS_LINKS,
    CLASS_LOSSES,
    parse_class_link,
    parse_class_loss,
)
from scoreviz.model.specs import MATCHED, Spec

Vector = tuple[Fraction, ...]

CLASS_NAMES = "ABCDEFGHIJ"
FEWEST_CLASSES, MOST_CLASSES = 2, len(CLASS_NAMES)
LEAST_WEIGHT, MOST_WEIGHT = 1e-6, 1e6
_LONGEST_TEXT = 8000
_MOST_DIGITS = 700  # of the common denominator, so that `eta_text` can be read back
_SMALLEST_SHARE = Fraction(1, 10**301)  # admits 1e-300 beside numbers that add up to more than 1
_ROUNDING = Fraction(1, 10**6)  # a total this near to 1 is float32 rounding, and is not reported
_SIMPLE = 1000  # the largest denominator of a fraction that a float is taken to stand for
_GRID, _FINE_GRID = 1000, 10_000  # a dragged η is in whole thousandths, if those will do


def _vector_text(vector: Vector) -> str:
    """Write numbers so that they parse back exactly, as in 0.6:0.3:0.1 or 1:1:4."""
    return ":".join(map(exact_text, vector))


def eta_text(eta: Vector) -> str:
    """Write η as decimals if they are exact, and otherwise as a ratio of whole numbers."""
    decimals, common = _vector_text(eta), math.lcm(*(share.denominator for share in eta))
    return ":".join(str(share * common) for share in eta) if "/" in decimals else decimals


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
        write=_vector_text,
        takes="str or sequence of number",
    )
    plots: tuple[str, ...] = ("simplex", "risk", "recovery")
    typed_total: Fraction = field(default=Fraction(1), compare=False)  # η was divided by it

    def _reconcile(self, values: dict[str, Any]) -> None:
        """Read η and the weights together. A class that a new η adds has the weight 1."""
        super()._reconcile(values)
        if "eta" in values:
            values["eta"], values["typed_total"] = _parse_probabilities(values["eta"])
        count = len(values.get("eta", self.eta))
        if "weight" in values:
            values["weight"] = _parse_weights(values["weight"], count)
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
        shares = [max(float(share), 0.0) for share in point]
        wanted = [grid * share / sum(shares) for share in shares]
        whole = [int(each) for each in wanted]
        by_remainder = sorted(range(len(whole)), key=lambda k: whole[k] - wanted[k])
        raised = by_remainder[: grid - sum(whole)]
        eta = tuple(Fraction(each + (k in raised), grid) for k, each in enumerate(whole))
        return replace(self, eta=eta, typed_total=Fraction(1))

    def with_share(self, index: int, share: Fraction) -> "ClassScene":
        """Set one class's probability. The others keep their proportions, or share equally."""
        rest = 1 - self.eta[index]
        parts = [each / rest if rest else Fraction(1, self.count - 1) for each in self.eta]
        eta = [share if k == index else (1 - share) * part for k, part in enumerate(parts)]
        return self.changed(eta=eta)

    def with_rounded_share(self, index: int, share: Fraction) -> "ClassScene":
        """Set one class's probability, and round the others if that keeps their ties and zeros."""
        exact = self.with_share(index, min(max(share, Fraction(0)), Fraction(1)))
        for grid in (_GRID, _FINE_GRID):
            near = exact.dragged_to(map(float, exact.eta), grid)
            if near.eta[index] == exact.eta[index] and _ranks(near.eta) == _ranks(exact.eta):
                return near
        return exact

    def with_count(self, count: int) -> "ClassScene":
        """Drop the last classes, or add new ones that are as likely as the rarest."""
        parts = (*self.eta, *[min(filter(None, self.eta))] * count)[:count]
        resized = self.changed(eta=parts if any(parts) else [1] * count)
        return replace(resized, typed_total=Fraction(1))


def _ranks(eta: Vector) -> list[int]:
    """Return the order of the classes, with its ties and its zeros."""
    ranks = sorted({Fraction(0), *eta})
    return [ranks.index(share) for share in eta]


def _parse_probabilities(given: object) -> tuple[Vector, Fraction]:
    """Return η, and what its numbers added up to, which is 1 if they were plainly a ratio."""
    entries = _entries(given, "η", "6:3:1")
    parts = {name: _number(entry, f"η of class {name}") for name, entry in entries.items()}
    for name, part in parts.items():
        if part < 0:
            raise InputError(f"η of class {name} cannot be negative, but is {short_text(part)}.")
    if not (total := sum(parts.values(), Fraction(0))):
        raise InputError("η cannot be 0 for every class.")
    eta = tuple(part / total for part in parts.values())
    for name, share in zip(parts, eta, strict=True):
        if 0 < share < _SMALLEST_SHARE:
            raise InputError(f"η of class {name} must be exactly 0, or at least 1e-300.")
    if math.log10(math.lcm(*(share.denominator for share in eta))) > _MOST_DIGITS:
        raise InputError(f"η needs more than {_MOST_DIGITS} digits. Round its numbers.")
    ratio = isinstance(given, str) and ":" in given and not re.search("[.,/%]", given)
    return eta, Fraction(1) if ratio or abs(total - 1) < _ROUNDING else total


def _parse_weights(given: object, count: int) -> Vector:
    """Parse one weight for each of `count` classes. None, or a single 1, means no weighting."""
    if given is None or (isinstance(given, str | int | float | Fraction) and given in (1, "1")):
        return (Fraction(1),) * count
    entries = _entries(given, "The weight", ":".join(["1"] * (count - 1) + ["4"]))
    if len(entries) != count:
        raise InputError(f"η has {count} classes, but there are {len(entries)} weights.")
    named = ((entry, f"The weight of class {name}") for name, entry in entries.items())
    return tuple(parse_between(_number(x, n), n, LEAST_WEIGHT, MOST_WEIGHT) for x, n in named)


def _number(entry: object, name: str) -> Fraction:
    """Parse a number. A float is read as it prints, so 0.5, 0.2345 and 0.2655 add up to 1."""
    number = parse_number(entry, name)
    if isinstance(entry, float | np.floating) and number.denominator > _SIMPLE:
        return parse_number(str(entry), name)
    return number


def _entries(given: object, name: str, example: str) -> dict[str, object]:
    """Return each class's entry, not yet read as a number, by the class's name."""
    needs = f"{name} needs one number for each class, as in {example}"
    if isinstance(given, Mapping | Set | bytes):
        raise InputError(f"{needs}, not {quoted(given)}.")
    if isinstance(given, str):
        given = _split(given, name)
    elif hasattr(given, "__array__"):
        given = np.asarray(given)
        if given.ndim != 1:
            raise InputError(f"{needs}, not an array of shape {given.shape}.")
    if not isinstance(given, Sequence | np.ndarray) or len(given) < FEWEST_CLASSES:
        raise InputError(f"{needs}.")
    if len(given) > MOST_CLASSES:
        raise InputError(f"{name} has {len(given):,} classes, and the limit is {MOST_CLASSES}.")
    return dict(zip(CLASS_NAMES, given, strict=False))


def _split(typed: str, name: str) -> list[str]:
    if len(typed) > _LONGEST_TEXT:
        raise InputError(f"{name} is longer than {_LONGEST_TEXT} characters.")
    text = " ".join(typed.split()).strip("[]() ")
    text = re.sub(r" ?/ ?", "/", text).replace(" %", "%")
    if re.search("[:;]", text):
        return re.split("[:;]", text.removesuffix(";"))
    between_digits = re.search(r"\d,\d", text) and not re.search(r"[./]", text)
    like_decimals = " " in text or re.fullmatch(r"0,\d+(,0,\d+)*", text)
    if between_digits and like_decimals and not re.fullmatch(r"[01](, ?[01])+", text):  # a corner
        raise InputError(
            f"The commas in {quoted(typed)} could be decimal points or could part the classes. "
            "Put colons between the classes, as in 0,6:0,3:0,1."
        )
    return re.split(r" ?, ?| ", text.removesuffix(","))
