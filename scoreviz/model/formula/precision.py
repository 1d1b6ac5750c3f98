"""Keeps ball arithmetic apart from the precision that the host program has set.

FLINT has one precision for the whole process, and rounds to it in every operation that makes a new
ball from others, `abs` and negation included. So all of those run under `precision`. Comparisons,
`mid` and making a ball from a float are exact, and need not.
"""

import threading
from contextlib import ContextDecorator

from flint import ctx

FLOAT_BITS = 53  # for comparing and combining evaluations whose result becomes a float

_LOCK = threading.RLock()
_in_force: list[int] = []  # the host's precision, then that of each open block


class _Precision(ContextDecorator):
    # A class, since a generator would cost more than the arithmetic that a block usually holds.

    def __init__(self, bits: int) -> None:
        self._bits = bits

    def __enter__(self) -> None:
        _LOCK.acquire()
        if _in_force:
            _note_change_by_host()
        else:
            _in_force.append(ctx.prec)
        _in_force.append(self._bits)
        ctx.prec = self._bits

    def __exit__(self, *_: object) -> None:
        _note_change_by_host()
        _in_force.pop()
        ctx.prec = _in_force[-1]
        if len(_in_force) == 1:
            _in_force.clear()
        _LOCK.release()


def _note_change_by_host() -> None:
    """A precision that another thread set while a block was open is the one to give back."""
    if (found := ctx.prec) != _in_force[-1]:
        _in_force[0] = found


def precision(bits: int) -> _Precision:
    """A `with` block or decorator that works at `bits`, and then restores the precision.

    Blocks may nest. One thread at a time is inside them, so keep each short: the window waits.
    """
    return _Precision(bits)
