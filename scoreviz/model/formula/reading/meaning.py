"""What the letters of a formula stand for, and so the two losses that it gives."""

from dataclasses import dataclass
from fractions import Fraction

from scoreviz.model.formula.syntax import Node


@dataclass(frozen=True)
class ReadLoss:
    """Trees that hold only t, e, pi, numbers, operators and `FUNCTIONS`."""

    positive: Node
    negative: Node | None  # None for a margin loss, where it is positive(−t)
    parameters: dict[str, Fraction]  # the free ones, with their present values
