"""Lets long work report how far it is, and be stopped."""

from collections.abc import Callable


class Cancelled(Exception):
    pass


class Progress:
    def __init__(self, listener: Callable[[float], object] | None = None) -> None:
        self._listener = listener
        self._cancelled = False

    def cancel(self) -> None:
        self._cancelled = True

    def reach(self, fraction: float) -> None:
        """Report progress from 0 to 1. Raises Cancelled if the work is no longer wanted."""
        if self._cancelled:
            raise Cancelled
        if self._listener:
            self._listener(fraction)
