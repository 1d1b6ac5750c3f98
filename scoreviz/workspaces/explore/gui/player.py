"""Sweeps η from end to end and back, resting at 0, ½ and 1."""

from fractions import Fraction

from PySide6.QtWidgets import QWidget

from scoreviz.gui.eta_player import EtaPlayer
from scoreviz.workspaces.explore.gui.store import ExplorerStore

_STEPS = 200


class Player(EtaPlayer):
    def __init__(self, store: ExplorerStore, window: QWidget) -> None:
        super().__init__("&Play a sweep of η", "play", store, window)
        self.setShortcut("Ctrl+P")
        self._direction = 1

    def next_eta(self) -> tuple[object, bool]:
        position = round(self.store.scene.eta * _STEPS)
        self._direction = {0: 1, _STEPS: -1}.get(position, self._direction)
        position += self._direction
        return Fraction(position, _STEPS), 2 * position % _STEPS == 0
