"""The link function of a typed formula, and the search for a place where it is no link.

NumPy evaluates the formula. Ball arithmetic takes over where floats lose the digits, and confirms
each fault before it is reported, so rounding never refuses a link.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, reduce

import numpy as np
from flint import arb

from scoreviz.core.errors import InputError
from scoreviz.model.formula.arrays import knots_and_scores, value_and_slope
from scoreviz.model.formula.balls import MOST_BITS, BallFormula, Undefined, precision
from scoreviz.model.formula.reading.tree import Node, number_node
from scoreviz.model.formula.stable import stabilize, stabilize_tails
from scoreviz.model.functions import Floats
from scoreviz.model.links.function import LinkFunction, literal

_CANCELLED = 1e-5  # a sum that comes out smaller may have lost five digits or more
_FAR = (1e300, 1e150, 1e30, 1e6, 700.0, 100.0, 20.0, 5.0)
_GROWING = ("*", "^", "exp", "expm1", "cosh", "sinh")  # the operations that can overflow
_SUSPECTS = 6  # of each kind of fall, that are put to ball arithmetic
_ROUNDING = 2.0**-48  # of a knot or a value, relatively

# Kept outside the link function, because a compiled formula does not pickle.
_compiled = lru_cache(maxsize=32)(BallFormula)


@dataclass(frozen=True)
class TypedLink(LinkFunction):
    """A link function that is given by a formula. `text` parses to `tree`."""

    text: str
    tree: Node = field(repr=False)

    @classmethod
    def checked(cls, text: str, tree: Node) -> "TypedLink":
        """Return the link, or raise InputError with a score where it is undefined or falls."""
        stable = stabilize(tree)
        knots, scores = knots_and_scores(tree)
        _check_defined(stable, knots)
        if (place := _falling_score(stable, scores)) is not None:
            raise InputError(f"The link falls at t = {_shown(place)}, and a link must never fall.")
        return cls(text, tree)

    @cached_property
    def _tails(self) -> tuple["_Accurate", "_Accurate"]:
        return _Accurate(self.tree), _Accurate(Node("-", (number_node(1), self.tree)))

    @property
    def corners(self) -> list[float]:
        return sorted(knots_and_scores(self.tree)[0])

    def probability(self, t: Floats) -> Floats:
        return self._tails[0].at(t)

    def complement(self, t: Floats) -> Floats:
        return self._tails[1].at(t)

    def logs(self, t: Floats) -> tuple[Floats, Floats]:
        p, rest = (np.clip(tail.at(t), 0, 1) for tail in self._tails)
        return self._tails[0].log(t, p, rest), self._tails[1].log(t, rest, p)

    def slope(self, t: Floats) -> Floats:
        slopes = value_and_slope(self._tails[0].tree, t)[1]
        # Far out, parts of the derivative overflow or cancel, but the values are accurate.
        lost = ~np.isfinite(slopes) | (self._tails[0].may_cancel & (np.abs(t) > 1e3))
        slopes[lost] = super().slope(t[lost]) if lost.any() else 0
        return slopes

    def python(self, argument: str) -> str:
        return f"(lambda t: {_python(self._tails[0].tree)})({argument})"


class _Accurate:
    """Evaluates a formula with its digits intact near 0 and far out, and its limits at ±∞."""

    def __init__(self, tree: Node) -> None:
        self.tree, self.may_cancel = stabilize_tails(tree)
        self._may_be_level = self.tree.holds("max", "min", "if")  # at a true 0, over many scores
        far = np.array(_FAR)
        growing = (node for node in self.tree.walk() if node.op in _GROWING)
        parts = [far * [[1], [-1]]]
        parts += [value_and_slope(node, parts[0])[0] for node in growing]
        self._overflows_past = far[np.isfinite(parts).all(axis=(0, 1))].max(initial=0)

    def at(self, t: Floats) -> Floats:
        values, slopes = value_and_slope(self.tree, t)
        doubtful = np.isnan(values) | (np.isfinite(t) & (np.abs(t) > self._overflows_past))
        if self.may_cancel:
            level = (slopes == 0) & self._may_be_level
            doubtful |= (np.abs(values) < _CANCELLED) & ~level & np.isfinite(t)
        if doubtful.any():
            exact = np.array([_exact(self.tree, each) for each in np.asarray(t)[doubtful].tolist()])
            values[doubtful] = np.where(np.isnan(exact), values[doubtful], exact)
        return values

    def log(self, t: Floats, value: Floats, rest: Floats) -> Floats:
        """Return the logarithm of `value`, also where that has underflowed. `rest` is 1 − it."""
        found = np.where(value <= rest, np.log(value), np.log1p(-rest))
        if (lost := (value < 1e-300) & np.isfinite(t)).any():
            tree, far = Node("log", (self.tree,)), np.asarray(t)[lost]
            better = value_and_slope(stabilize(tree), far)[0]
            if not self._may_be_level:
                unsure = ~(np.isfinite(better) & (better < -750))  # or no identity helped
                better[unsure] = [_exact(tree, each) for each in far[unsure].tolist()]
            found[lost] = np.where(np.isnan(better), found[lost], better)
        return found


@lru_cache(maxsize=4096)
def _exact(tree: Node, t: float) -> float:
    """Return a value by ball arithmetic, or NaN. The two farthest values decide a limit at ±∞."""
    if math.isinf(t):
        values = (_exact(tree, math.copysign(size, t)) for size in _FAR)
        known = (value for value in values if not math.isnan(value))
        farthest, nearer = next(known, math.nan), next(known, math.nan)
        if abs(farthest) > abs(nearer) + 1:
            return math.copysign(math.inf, farthest)
        return 0.0 if abs(farthest) < _CANCELLED * abs(nearer) else farthest
    return t if math.isnan(t) else _compiled(tree).number(t)


def _shown(score: float) -> str:
    return f"{score + 0.0:.12g}".replace("-", "−", score < 0)


def _check_defined(tree: Node, knots: list[float]) -> None:
    """Try each knot and both its sides, since a range without values starts at a knot."""
    beside = np.add.outer([-1, 1, -1e-3, 1e-3], knots).ravel()
    beside = np.append(beside, np.outer([1 - 1e-9, 1 + 1e-9], knots))
    suspects = beside[~np.isfinite(value_and_slope(tree, beside)[0])].tolist()
    # A float may just miss a knot, so a part that may be zero within its rounding is taken as zero.
    for t in knots + suspects:
        if fault := _compiled(tree).fault_at(t, abs(t) * _ROUNDING if t in knots else None):
            raise InputError(f"The link is undefined at t = {_shown(t)}: {fault}.")


def _falling_score(tree: Node, scores: Floats) -> float | None:
    """Return a round score at which the formula certainly falls, or None if none is found."""
    compiled = _compiled(tree)

    def falls(low: float, high: float) -> bool:
        with precision(MOST_BITS), suppress(Undefined):
            before, after = (compiled.at(arb(t), MOST_BITS).value for t in (low, high))
            return bool(after < before)
        return False

    def worst(amounts: Floats, at: Floats) -> list[int]:
        ranked = np.argsort(amounts / (1 + at * at) ** 2)[:_SUSPECTS]  # the nearer 0 the better
        return [index for index in ranked.tolist() if amounts[index] < 0]

    values, slopes = value_and_slope(tree, scores)
    with np.errstate(all="ignore"):
        for index in worst(slopes, scores):
            for digits in (".0f", ".1g", ".2g", ".3g", ".4g", ".6g", ".9g", ".17g"):
                t = float(format(scores[index], digits))
                if value_and_slope(tree, np.array(t))[1] < 0 and falls(t, math.nextafter(t, 1e300)):
                    return t
                if not falls(scores[index], math.nextafter(scores[index], 1e300)):
                    break
        steps = np.diff(values) + _ROUNDING * np.abs(values[1:])
        for index in worst(steps, scores[1:]):
            if falls(*(ends := scores[index : index + 2].tolist())):
                return float(min(ends, key=abs))
    return None


_PYTHON = {
    **{op: f"({{}} {op} {{}})" for op in ("+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!=")},
    **{"^": "({} ** {})", "neg": "(-{})", "t": "t", "e": "numpy.e", "pi": "numpy.pi"},
    **{"erf": "scipy.special.erf({})", "erfc": "scipy.special.erfc({})"},
    **{"sigmoid": "scipy.special.expit({})", "softplus": "numpy.logaddexp(0, {})"},
    **{"atan": "numpy.arctan({})", "if": "numpy.where({}, {}, {})"},
    **{"max": "numpy.maximum({}, {})", "min": "numpy.minimum({}, {})", "all": "({} & {})"},
}


def _python(node: Node) -> str:
    """Write a tree as a NumPy and SciPy expression in t."""
    if node.op == "number":
        return literal(float(node.number))
    form, parts = _PYTHON.get(node.op, f"numpy.{node.op}({{}})"), [*map(_python, node.args)]
    if node.op in ("max", "min", "all"):
        return reduce(form.format, parts)
    return form.format(*parts)
