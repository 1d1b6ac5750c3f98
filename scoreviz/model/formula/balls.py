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
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from flint import arb, ctx, fmpq

from scoreviz.core.errors import InputError
from scoreviz.model.formula.reading.tree import MAGNITUDE, Node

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


@dataclass(slots=True)
class _State:
    t: arb
    bits: int
    watched: list[arb]
    snap: frozenset[int]


class Evaluation(NamedTuple):
    """A formula's value and derivative at one score."""

    value: arb
    slope: arb
    # The value, then the derivative, of each part whose sign can change the formula's form.
    watched: list[arb]


_Operation = Callable[[_State], Dual]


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


_BINARY: dict[str, Callable[[Dual, Dual], Dual]] = {
    "+": lambda a, b: (a[0] + b[0], a[1] + b[1]),
    "-": lambda a, b: (a[0] - b[0], a[1] - b[1]),
    "*": lambda a, b: (a[0] * b[0], _chain(b[0], a[1]) + _chain(a[0], b[1])),
    "/": _divide,
    "^": _raise,
}
_TRUE_FOR = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1), "==": (0,), "!=": (-1, 1)}
_WATCHED = ("+", "-", "log", "log2")  # the operations that can reach zero from nonzero arguments


class BallFormula:
    """A formula compiled for ball arithmetic. `work` counts what its evaluations have cost."""

    def __init__(self, tree: Node) -> None:
        self.slots = 0
        self.work = 0
        self._size = _CALL_COST
        self._root = self._watch(self._compile(tree))

    def at(self, t: arb, bits: int, snap: frozenset[int] = frozenset()) -> Evaluation:
        """Evaluate under `precision(bits)`. Parts in `snap` that may be zero are taken as zero."""
        self.work += self._size * PRECISIONS[bits]
        run = _State(t, bits, [_NAN] * self.slots, snap)
        try:
            return Evaluation(*self._root(run), run.watched)
        except _Unresolved:
            return Evaluation(_NAN, _NAN, run.watched)

    def number(self, t: float, *, derivative: bool = False) -> float:
        """Return the value or the derivative at t, or NaN if no precision determines it."""
        for bits in PRECISIONS:
            with precision(bits):
                sample = self.at(arb(t), bits)
                ball = sample.slope if derivative else sample.value
                if not ball.is_finite():
                    continue
                if ball.rel_accuracy_bits() >= _USABLE_BITS or abs(ball) < _SMALLEST_FLOAT:
                    return float(ball.mid()) + 0.0  # adding zero turns −0.0 into 0.0
        return math.nan

    def _compile(self, node: Node) -> _Operation:
        step = self._operation(node)
        if node.constant:
            return _constant(step)
        self._size += _SLOW_COST if node.op in _SLOW else 1
        return self._watch(step) if node.op in _WATCHED else step

    def _operation(self, node: Node) -> _Operation:
        op, args = node.op, node.args
        if op == "t":
            return lambda run: (run.t, _ONE)
        if not args:
            exact = fmpq(node.number.numerator, node.number.denominator)
            make = {"e": arb.const_e, "pi": arb.pi}.get(op, lambda: arb(exact))
            return lambda _: (make(), _ZERO)
        if op == "if":
            return self._conditional(node)
        if op == "^" and args[0].op == "e":
            op, args = "exp", args[1:]
        first, *others = (self._compile(argument) for argument in args)
        if op in _BINARY:
            combine, second = _BINARY[op], others[0]
            return lambda run: combine(first(run), second(run))
        if op in _UNARY:
            function = _UNARY[op]

            def apply(run: _State) -> Dual:
                x, inner = first(run)
                value, rate = function(x)
                return value, _chain(rate, inner)

            return apply
        for other in others:
            first = self._extreme(first, other, 1 if op == "max" else -1)
        return first

    def _watcher(self) -> Callable[[_State, Dual], Dual]:
        slot, self.slots = self.slots, self.slots + 2

        def note(run: _State, dual: Dual) -> Dual:
            if slot in run.snap and dual[0].is_finite() and sign(dual[0]) == UNKNOWN:
                dual = _ZERO, dual[1]
            run.watched[slot : slot + 2] = dual
            return dual

        return note

    def _watch(self, step: _Operation) -> _Operation:
        note = self._watcher()
        return lambda run: note(run, step(run))

    def _extreme(self, first: _Operation, second: _Operation, direction: int) -> _Operation:
        note = self._watcher()

        def pick(run: _State) -> Dual:
            a, b = first(run), second(run)
            lead = sign(note(run, _BINARY["-"](a, b))[0])
            if lead == UNKNOWN:
                return a[0].union(b[0]), a[1].union(b[1])
            if lead == 0:  # a tie: the sharper of the two equal values
                return a if a[0].rad() <= b[0].rad() else b
            return a if lead == direction else b

        return pick

    def _conditional(self, node: Node) -> _Operation:
        tests = [
            (self._watch(self._operation(Node("-", test.args))), _TRUE_FOR[test.op])
            for test in node.args[0].args
        ]
        then, otherwise = map(self._compile, node.args[1:])

        def choose(run: _State) -> Dual:
            for difference, true_for in tests:
                if (found := sign(difference(run)[0])) == UNKNOWN:
                    raise _Unresolved
                if found not in true_for:
                    return otherwise(run)
            return then(run)

        return choose


def _constant(step: _Operation) -> _Operation:
    """Cache a constant part at each precision, and refuse one that is out of range."""
    known: dict[int, Dual] = {}

    def recall(run: _State) -> Dual:
        if run.bits not in known:
            value = step(run)[0]
            size = abs(value)
            # The 1% of slack keeps rounding from refusing a number that is on the limit.
            if size > 1.01 * 10.0**MAGNITUDE or _ZERO < size < 0.99 * 10.0**-MAGNITUDE:
                raise InputError(
                    f"A constant part is outside the range 1e-{MAGNITUDE} to 1e{MAGNITUDE}."
                )
            known[run.bits] = value, _ZERO
        return known[run.bits]

    return recall
