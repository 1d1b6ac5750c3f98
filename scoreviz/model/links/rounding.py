"""Applies a link in a floating-point type: round the score, apply the link, round the result.

A link is monotone, so bisection over the float64 numbers finds exactly where it saturates.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from scoreviz.core.errors import InputError, quoted, unknown_name
from scoreviz.model.functions import Floats, bisect_floats, evaluate
from scoreviz.model.links.link import Link

EXACT = "exact"
# Each type's bits after the binary point, and its largest exponent. The least is 1 minus that.
_FORMATS = {"float64": (52, 1023), "float32": (23, 127), "float16": (10, 15), "bfloat16": (7, 127)}
TYPES = tuple(_FORMATS)
_ALIASES = {
    **dict.fromkeys(("fp64", "f64", "double"), "float64"),
    **dict.fromkeys(("fp32", "f32", "single"), "float32"),
    **dict.fromkeys(("fp16", "f16", "half"), "float16"),
    **dict.fromkeys(("bf16", "bfloat"), "bfloat16"),
}
_LIBRARIES = ("np", "numpy", "torch", "tf", "jnp", "ml_dtypes")


@dataclass(frozen=True)
class Precision:
    """A floating-point type, which rounds to the nearest value and ties to even."""

    name: str

    def __str__(self) -> str:
        return self.name

    def step(self, end: int) -> float:
        """Return the distance from `end`, 0 or 1, to the nearest probability of this type."""
        bits, exponent = _FORMATS[self.name]
        return math.ldexp(1, (-1 if end else 1 - exponent) - bits)

    def rounded(self, values: ArrayLike) -> Floats:
        """Round each value once. A cast to bfloat16 would round twice, by way of float32."""
        bits, exponent = _FORMATS[self.name]
        largest = math.ldexp(2 - 2.0**-bits, exponent)

        def nearest(x: Floats) -> Floats:
            place = np.maximum(np.frexp(x)[1] - 1, 1 - exponent) - bits
            found: Floats = np.ldexp(np.rint(np.ldexp(x, -place)), place)
            return np.where(np.abs(found) > largest, np.copysign(np.inf, x), found)

        return evaluate(nearest, values)

    def report(self, link: Link, scores: ArrayLike) -> Floats:
        """Return what the link reports in this type at each score."""
        step = self.step(1)

        def reported(t: Floats) -> Floats:
            p, rest = link.function.probability(t), link.function.complement(t)
            if np.any(subnormal := (p >= 0) & (p < np.finfo(float).tiny)):
                p = np.where(subnormal, np.exp(link.logs(t)[0]), p)  # a tail may underflow early
            # Near 1, p has been rounded once already, and only 1 − p has the digits.
            return np.where((p > 0.5) & (p <= 1), 1 - step * np.rint(rest / step), self.rounded(p))

        return evaluate(reported, self.rounded(scores))

    def saturates(self, link: Link, score: float) -> bool:
        """Return whether this score is reported as exactly 0 or 1 only because of rounding."""
        is_certain = float(self.report(link, score)) in (0, 1)
        return is_certain and bool(np.all(np.isfinite(link.logs(score))))

    def steps_from(self, end: int, link: Link, scores: ArrayLike) -> Floats:
        """Return each score's report as a distance from `end`, in units of the `step` there."""
        return evaluate(lambda q: (1 - q if end else q) / self.step(end), self.report(link, scores))

    def exact_steps_from(self, end: int, link: Link, scores: Floats) -> Floats:
        """Return the distance of the unrounded link from `end`, in the same units."""
        return evaluate(lambda log: np.exp(log - math.log(self.step(end))), link.logs(scores)[end])


@lru_cache(maxsize=64)
def score_within_steps(
    link: Link, precision: Precision, end: int, steps: int
) -> tuple[float, int] | None:
    """Return the score from which the report is within `steps` of an end, and on which side."""

    def near(score: float) -> bool:
        return bool(precision.steps_from(end, link, score) <= steps)

    side = near(math.inf) - near(-math.inf)
    return (bisect_floats(near, -side * math.inf, side * math.inf), side) if side else None


def reported_by(link: Link, scores: ArrayLike, precision: Precision | None) -> Floats:
    """Return what a link reports at each score, exactly if `precision` is None."""
    return precision.report(link, scores) if precision else link.probability(scores)


def parse_precision(given: object) -> Precision | None:
    """Parse a type from its name, an alias or its NumPy class. 'exact' gives None."""
    if given is None or isinstance(given, Precision):
        return given
    if isinstance(given, np.dtype | type):
        given = given.name if isinstance(given, np.dtype) else given.__name__
    if not isinstance(given, str):
        names = ", ".join(TYPES)
        raise InputError(f"The precision must be {names} or {EXACT}, not {quoted(given)}.")
    library, _, name = given.strip().lower().rpartition(".")
    name = _ALIASES.get(name, name)
    if name not in (EXACT, *TYPES) or (library and library not in _LIBRARIES):
        raise unknown_name("precision", given, (*TYPES, EXACT))
    return None if name == EXACT else Precision(name)
