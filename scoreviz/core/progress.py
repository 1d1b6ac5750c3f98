"""Lets long work report how far it is, and be stopped."""

from collections.abc import Callable


class Cancelled(Exception):
    pass


class Progress:
    def __init__(self, listener: Callable[[float], object] | None = None) -> None:
        self._listener = listener
        self._cancelled = False
        self._whole: Progress | None = None

    def cancel(self) -> None:
        self._cancelled = True

    def check(self) -> None:
        """Raises Cancelled if the work is no longer wanted."""
        if self._cancelled:
            raise Cancelled
        if self._whole:
            self._whole.check()

    def reach(self, fraction: float) -> None:
        """Report progress from 0 to 1, and check."""
        self.check()
        if self._listener:
            self._listener(fraction)

    def part(self, start: float, end: float) -> "Progress":
        """The progress of one stage, which fills this much of the whole."""
        stage = Progress(lambda fraction: self.reach(start + fraction * (end - start)))
        stage._whole = self
        return stage
