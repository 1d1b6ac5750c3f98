"""Lets long work report how far it is, and be stopped."""

from collections.abc import Callable
from threading import Event


class Cancelled(Exception):
    """Raised inside work that is no longer wanted."""


class Progress:
    """A handle through which long work reports its progress and learns of being cancelled."""

    def __init__(self, listener: Callable[[float], object] | None = None) -> None:
        self._listener = listener
        self._cancelled = Event()  # which its stages share

    def cancel(self) -> None:
        """Make the work stop at its next check."""
        self._cancelled.set()

    def check(self) -> None:
        """Raise Cancelled if the work is no longer wanted."""
        if self._cancelled.is_set():
            raise Cancelled

    def reach(self, fraction: float) -> None:
        """Report progress from 0 to 1, and raise Cancelled if the work is no longer wanted."""
        self.check()
        if self._listener:
            self._listener(fraction)

    def part(self, start: float, end: float) -> "Progress":
        """Return the Progress of one stage, which fills the whole from `start` to `end`."""
        stage = Progress(lambda fraction: self.reach(start + fraction * (end - start)))
        stage._cancelled = self._cancelled
        return stage
