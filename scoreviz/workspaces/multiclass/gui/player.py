"""Takes η on its tour of the simplex, resting at each stop."""

from PySide6.QtWidgets import QWidget

from scoreviz.gui.eta_player import EtaPlayer
from scoreviz.workspaces.multiclass.gui.store import ClassStore
from scoreviz.workspaces.multiclass.plots.registry import tour

_STEPS = 50  # from one stop to the next


class TourPlayer(EtaPlayer):
    def __init__(self, store: ClassStore, window: QWidget) -> None:
        super().__init__("Play a t&our of η", "classes_play", store, window)
        self.setShortcut("Ctrl+Shift+P")
        self._step = -1

    def next_eta(self) -> tuple[object, bool]:
        path = tour(self.store.scene.count, _STEPS)
        self._step = (self._step + 1) % len(path)
        return path[self._step], self._step % _STEPS == 0
