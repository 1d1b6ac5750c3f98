"""Moves η by itself, in any workspace whose scene has one."""

from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from scoreviz.gui.store import Store

_FRAME_MS, _REST_MS = 33, 700


class EtaPlayer(QAction):
    """Checked while it plays. Setting η by hand stops it, and a whole play undoes as one step."""

    def __init__(self, text: str, name: str, store: Store[Any, Any], window: QWidget) -> None:
        super().__init__(text, window, checkable=True)
        self.setObjectName(name)
        self.store, self._gesture = store, object()
        self._eta: object = store.scene.eta
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._advance)
        self.toggled.connect(self._start_or_stop)
        store.edited.connect(self._yield_to_user)

    def next_eta(self) -> tuple[object, bool]:
        """The next value, and whether to rest there."""
        raise NotImplementedError

    def _start_or_stop(self, playing: bool) -> None:
        self._timer.stop()
        if playing:
            self._gesture = object()
            self._advance()

    def _yield_to_user(self) -> None:
        if self.store.scene.eta != self._eta:
            self.setChecked(False)

    def _advance(self) -> None:
        self._eta, rest = self.next_eta()
        self._timer.start(_REST_MS if rest else _FRAME_MS)
        self.store.replace(self.store.scene.changed(eta=self._eta), self._gesture)
