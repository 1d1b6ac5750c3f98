"""Groups a burst of small changes, such as wheel clicks or a held key, into one undo step."""

import time

_PAUSE = 0.6  # seconds of quiet that end a burst


class GestureTimer:
    """Tells apart gestures by the pauses between their changes."""

    def __init__(self) -> None:
        self._token = object()
        self._last = 0.0

    def token(self) -> object:
        """Return an object that stays the same until there is a pause between calls."""
        now = time.monotonic()
        if now - self._last > _PAUSE:
            self._token = object()
        self._last = now
        return self._token
