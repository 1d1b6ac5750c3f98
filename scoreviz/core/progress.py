"""Lets long work report how far it is, and be stopped."""

from collections.abc import Callable


class Cancelled(Exception):
    """Raised inside work that is no longer wanted."""


class Progress:
    """A handle through which long work reports its progress and learns of being cancelled."""

    def __init__(self, listener: Callable[[float], object] | None = None) -> None:
        self._listener = listener
        self._cancelled = False
        self._whole: Progress | None = None

    def cancel(self) -> None:
        """Make the work stop at its next check."""
        self._cancelled = True

    def check(self) -> None:
        """Raise Cancelled if the work is no longer wanted."""
        if self._cancelled:
            raise Cancelled
        if self._whole:
            self._whole.check()

    def reach(self, fraction: float) -> None:
        """Report progress from 0 to 1, and raise Cancelled if the work is no longer wanted."""
        self.check()
        if self._listener:
            self._listener(fraction)

    def part(self, start: float, end: float) -> "Progress":
        """Return the Progress of one stage, which fills the whole from `start` to `end`."""
        stage = Progress(lambda fraction: self.reach(start + fraction * (end - start)))
        stage._whole = self
        return stage
