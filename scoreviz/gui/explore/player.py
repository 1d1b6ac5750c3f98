"""Sweeps η from end to end and back, resting at 0, ½ and 1."""

from fractions import Fraction

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from scoreviz.gui.explore.store import ExplorerStore

_STEPS = 200
_FRAME_MS, _REST_MS = 33, 700


class Player(QAction):
    """Checked while it plays. Setting η by hand stops it, and a whole play undoes as one step."""

    def __init__(self, store: ExplorerStore, window: QWidget) -> None:
        super().__init__("&Play a sweep of η", window, checkable=True)
        self.setObjectName("play")
        self.setShortcut("Ctrl+P")
        self._store, self._direction, self._gesture = store, 1, object()
        self._eta = store.scene.eta
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._advance)
        self.toggled.connect(self._start_or_stop)
        store.edited.connect(self._yield_to_user)

    def _start_or_stop(self, playing: bool) -> None:
        self._timer.stop()
        if playing:
            self._gesture = object()
            self._advance()

    def _yield_to_user(self) -> None:
        if self._store.scene.eta != self._eta:
            self.setChecked(False)

    def _advance(self) -> None:
        position = round(self._store.scene.eta * _STEPS)
        self._direction = {0: 1, _STEPS: -1}.get(position, self._direction)
        position += self._direction
        self._eta = Fraction(position, _STEPS)
        self._timer.start(_FRAME_MS if 2 * position % _STEPS else _REST_MS)
        self._store.edit(self._gesture, eta=self._eta)
