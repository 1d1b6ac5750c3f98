"""Evaluates a formula and its derivative in ball arithmetic, with FLINT.

A ball is a midpoint with a proven error bound and an unlimited exponent. So exp(-t) never
underflows to a false zero. Where 1 - tanh(t) cancels, the ball is wide, and the evaluation is
repeated at a higher precision.

FLINT has one precision for the whole process, which a host program may also set. Every operation
that makes a ball from others rounds to it, `abs` and negation included, so all of those run under
`precision`. Comparisons, `mid` and making a ball from a float are exact, and need not.
"""

import math
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from flint import arb, ctx, fmpq

from scoreviz.core.errors import InputError
from scoreviz.model.formula.reading.tree import COMPARISONS, MAGNITUDE, Node

FLOAT_BITS = 53  # for comparing and combining evaluations whose result becomes a float

_LOCK = threading.RLock()
_in_force = [ctx.prec]  # the host's precision, then that of each open block


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at `bits` in a `with` block or a decorated function, and then restore the precision.

    Blocks may nest. Only one thread at a time is inside them, so keep each short: the window waits.
    """
    with _LOCK:
        if ctx.prec != _in_force[-1]:  # the host has set its own, perhaps from another thread
            _in_force[0] = ctx.prec
        _in_force.append(bits)
        ctx.prec = bits
        try:
            yield
        finally:
            if ctx.prec != _in_force.pop():
                _in_force[0] = ctx.prec
            ctx.prec = _in_force[-1]


# Precisions in bits, with their costs. The last is enough for cancellation down to η = 1e-300.
PRECISIONS = {96: 1, 448: 2, 2400: 10}
MOST_BITS = max(PRECISIONS)
UNKNOWN = 2  # the sign of a ball that holds zero and other numbers; the known signs are −1, 0, 1
_ACCURATE_BITS = 52  # all that a float holds
_USABLE_BITS = 30  # about nine digits
_SMALLEST_FLOAT = math.ulp(0.0)
_MOST_FACTORS = 64  # a whole power up to this is multiplied out, which works for a ball round zero
_CALL_COST, _SLOW_COST = 4, 3  # of an evaluation itself and of a slow operation, in additions
_SLOW = ("erf", "erfc", "^", "tanh", "softplus", "sigmoid")

_ZERO, _ONE, _NAN = arb(0), arb(1), arb("nan")
_UNSEEN = _NAN, _NAN  # a part that was not evaluated

Dual = tuple[arb, arb]  # a value and its derivative in t


class Undefined(Exception):
    """Raised where the formula certainly has no value. The message says why."""


class _Unresolved(Exception):
    """Raised where the present precision cannot tell which branch to take."""


def sign(ball: arb) -> int:
    """Return the sign of every number in a ball, or UNKNOWN if they differ."""
    return 1 if ball > _ZERO else -1 if ball < _ZERO else 0 if ball.is_zero() else UNKNOWN


def accurate(ball: arb) -> bool:
    """Return whether a ball is narrow enough to give every digit of a float."""
    return bool(ball.is_finite() and ball.rel_accuracy_bits() >= _ACCURATE_BITS)


def widened(ball: arb, radius: arb) -> arb:
    """Return the ball with `radius` added to its error bound."""
    return ball + arb(0, 1) * radius


class Evaluation(NamedTuple):
    """A formula's value and derivative at one score."""

    value: arb
    slope: arb
    # Slots for the value, then the derivative, of each part whose sign can change the form.
    watched: list[arb]


def _positive(x: arb, fault: str) -> arb:
    if x > _ZERO:
        return x
    raise Undefined(fault) if x <= _ZERO else _Unresolved


def _log(x: arb) -> Dual:
    return _positive(x, "it takes the log of a number that is not positive").log(), 1 / x


def _sigmoid(x: arb) -> Dual:
    rising, falling = 1 / (1 + (-x).exp()), 1 / (1 + x.exp())
    if not (rising.is_finite() and falling.is_finite()):  # e^|x| is beyond even a ball
        small = (-abs(x)).exp()
        return (1 if x > _ZERO else small) / (1 + small), small
    return rising, rising * falling


def _softplus(x: arb) -> Dual:
    return x + (-x).exp().log1p() if x > _ZERO else x.exp().log1p(), _sigmoid(x)[0]


def _power(base: arb, exponent: arb) -> Dual:
    """Return base^exponent, and its derivative in the base."""
    if base.is_zero():
        if exponent < _ZERO:
            raise Undefined("it divides by zero")
        slope = (
            _ZERO if exponent > _ONE or exponent.is_zero() else _ONE if exponent == _ONE else _NAN
        )
        return _ONE if exponent.is_zero() else _ZERO, slope
    if exponent.is_integer() and _ONE <= exponent <= _MOST_FACTORS:
        lower = math.prod([base] * (int(float(exponent)) - 1), start=_ONE)
        return lower * base, exponent * lower
    if not exponent.is_integer():
        _positive(base, "it takes a root of a negative number")
    value = base**exponent
    return value, exponent * value / base


# Each gives f(x) and f′(x).
_UNARY: dict[str, Callable[[arb], Dual]] = {
    "neg": lambda x: (-x, -_ONE),
    "exp": lambda x: (value := x.exp(), value),
    "log": _log,
    "log2": lambda x: (_log(x)[0] / arb(2).log(), 1 / (x * arb(2).log())),
    "log1p": lambda x: (x.log1p(), _log(1 + x)[1]),
    "sqrt": lambda x: _power(x, arb(0.5)),
    "abs": lambda x: (abs(x), arb(0, 1) if sign(x) == UNKNOWN else arb(sign(x))),
    "tanh": lambda x: (x.tanh(), 4 * _sigmoid(2 * x)[1]),
    "atan": lambda x: (x.atan(), 1 / (1 + x * x)),
    "erf": lambda x: (x.erf(), 2 * (-x * x).exp() / arb.const_sqrt_pi()),
    "erfc": lambda x: (x.erfc(), -2 * (-x * x).exp() / arb.const_sqrt_pi()),
    "expm1": lambda x: (x.expm1(), x.exp()),
    "cosh": lambda x: (x.cosh(), x.sinh()),
    "sinh": lambda x: (x.sinh(), x.cosh()),
    "sigmoid": _sigmoid,
    "softplus": _softplus,
}


def _chain(rate: arb, inner: arb) -> arb:
    return _ZERO if inner.is_zero() else rate * inner


def _divide(a: Dual, b: Dual) -> Dual:
    if b[0].is_zero():
        raise Undefined("it divides by zero")
    value = a[0] / b[0]
    return value, (a[1] - _chain(value, b[1])) / b[0]


def _raise(a: Dual, b: Dual) -> Dual:
    value, rate = _power(a[0], b[0])
    if b[1].is_zero() or a[0].is_zero():
        return value, _chain(rate, a[1])
    return value, _chain(rate, a[1]) + value * _log(a[0])[0] * b[1]


def _extreme(direction: int, a: Dual, b: Dual, gap: Dual) -> Dual:
    """Return the larger (1) or the smaller (−1) of a and b, whose difference is `gap`."""
    if (lead := sign(gap[0])) == UNKNOWN:
        return a[0].union(b[0]), a[1].union(b[1])
    if lead == 0:  # a tie: the sharper of the two equal values
        return a if a[0].rad() <= b[0].rad() else b
    return a if lead == direction else b


_BINARY: dict[str, Callable[[Dual, Dual], Dual]] = {
    "+": lambda a, b: (a[0] + b[0], a[1] + b[1]),
    "-": lambda a, b: (a[0] - b[0], a[1] - b[1]),
    "*": lambda a, b: (a[0] * b[0], _chain(b[0], a[1]) + _chain(a[0], b[1])),
    "/": _divide,
    "^": _raise,
}
_CONSTANTS = {"e": arb.const_e, "pi": arb.pi}
_WATCHED = ("+", "-", "log", "log2")  # the operations that can reach zero from nonzero arguments

# An operation, the places of its arguments, whether it is constant, and a number's value. The
# arguments of a comparison, max or min are the difference that decides it, and the two choices.
_Step = tuple[str, tuple[int, ...], bool, Fraction]


class BallFormula:
    """A stabilized formula as a list of steps, in which a part that occurs twice has one place.

    `work` counts what its evaluations have cost.
    """

    def __init__(self, tree: Node) -> None:
        self.work = 0
        self._places: dict[_Step, int] = {("t", (), False, Fraction(0)): 0}
        self._root = self._place(tree)
        self._steps = list(self._places)
        varying = {
            place: op for (op, _, constant, _), place in self._places.items() if not constant
        }
        self._watched = [*(place for place, op in varying.items() if op in _WATCHED), self._root]
        self._size = _CALL_COST + sum(_SLOW_COST if op in _SLOW else 1 for op in varying.values())
        self._constants: dict[int, dict[int, Dual]] = {bits: {} for bits in PRECISIONS}

    def at(self, t: arb, bits: int, snap: Collection[int] = ()) -> Evaluation:
        """Evaluate under `precision(bits)`. A part with a slot in `snap` is 0 if it may be 0."""
        self.work += self._size * PRECISIONS[bits]
        known = self._constants[bits] | {0: (t, _ONE)}
        snapped = [self._watched[slot // 2] for slot in snap] if snap else []
        try:
            found = known.get(self._root) or self._dual(self._root, known, bits, snapped)
        except _Unresolved:
            found = _UNSEEN
        watched: list[arb] = []
        for place in self._watched:
            watched += known.get(place, _UNSEEN)
        return Evaluation(*found, watched)

    def number(self, t: float, *, derivative: bool = False) -> float:
        """Return the value or the derivative at t, or NaN if there is none or it is unknown."""
        for bits in PRECISIONS:
            with precision(bits), suppress(Undefined):
                sample = self.at(arb(t), bits)
                ball = sample.slope if derivative else sample.value
                if not ball.is_finite():
                    continue
                if ball.rel_accuracy_bits() >= _USABLE_BITS or abs(ball) < _SMALLEST_FLOAT:
                    return float(ball.mid()) + 0.0  # adding zero turns −0.0 into 0.0
        return math.nan

    @precision(MOST_BITS)
    def fault_at(self, t: float, radius: float | None = None) -> Undefined | None:
        """Return why there is no value at t. A part that may be 0 within `radius` is taken as 0."""
        try:
            snap = () if radius is None else range(2 * len(self._watched))
            self.at(arb(t, radius or 0), MOST_BITS, snap)
        except Undefined as fault:
            return fault
        return None

    def _place(self, node: Node) -> int:
        """Add the steps of a part, and return the place of its last."""

        def add(op: str, *args: int) -> int:
            return self._places.setdefault((op, args, constant, node.number), len(self._places))

        constant = node.constant
        if node.op == "if":
            then, otherwise = map(self._place, node.args[1:])
            for test in reversed(node.args[0].args):
                then = add(test.op, add("-", *map(self._place, test.args)), then, otherwise)
            return then
        args = list(map(self._place, node.args))
        if node.op in ("max", "min"):
            return reduce(lambda a, b: add(node.op, add("-", a, b), a, b), args)
        return add(node.op, *args)

    def _dual(self, place: int, known: dict[int, Dual], bits: int, snap: list[int]) -> Dual:
        """Evaluate a step that is not yet known, and those of its arguments that it needs."""
        op, args, constant, number = self._steps[place]
        first = known.get(args[0]) or self._dual(args[0], known, bits, snap) if args else _UNSEEN
        if op in _BINARY:
            found = _BINARY[op](first, known.get(args[1]) or self._dual(args[1], known, bits, snap))
        elif op in _UNARY:
            value, rate = _UNARY[op](first[0])
            found = value, _chain(rate, first[1])
        elif not args:
            exact = fmpq(number.numerator, number.denominator)
            found = _CONSTANTS[op]() if op in _CONSTANTS else arb(exact), _ZERO
        elif op in ("max", "min"):
            found = _extreme(1 if op == "max" else -1, known[args[1]], known[args[2]], first)
        elif (lead := sign(first[0])) == UNKNOWN:
            raise _Unresolved
        else:
            branch = args[1 if COMPARISONS[op](lead, 0) else 2]
            found = known.get(branch) or self._dual(branch, known, bits, snap)
        if constant:
            found = self._constants[bits][place] = _within_range(found[0]), _ZERO
        elif place in snap and found[0].is_finite() and sign(found[0]) == UNKNOWN:
            found = _ZERO, found[1]
        known[place] = found
        return found


def _within_range(constant: arb) -> arb:
    size = abs(constant)
    # The 1% of slack keeps rounding from refusing a number that is on the limit.
    if size > 1.01 * 10.0**MAGNITUDE or _ZERO < size < 0.99 * 10.0**-MAGNITUDE:
        raise InputError(f"A constant part is outside the range 1e-{MAGNITUDE} to 1e{MAGNITUDE}.")
    return constant
