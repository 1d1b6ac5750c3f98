"""The store of Three classes, and the player that takes its η on a tour."""

from scoreviz.gui.controls.player import FRAME_MS, REST_MS, Player
from scoreviz.gui.store import Store
from scoreviz.model.multiclass.analysis import ClassAnalysis, analyze_classes
from scoreviz.model.multiclass.geometry import tour
from scoreviz.model.multiclass.scene import ClassScene

_TOUR_STEPS = 50  # from one stop to the next


class ClassStore(Store[ClassScene, ClassAnalysis]):
    """Holds the scene of Three classes, which is always solved at once."""

    prefix = "classes_"

    def solve_at_once(self, scene: ClassScene) -> ClassAnalysis:
        return analyze_classes(scene)


class TourPlayer(Player[ClassStore]):
    """Takes η on its tour of the simplex, resting at each stop."""

    option = "eta"
    _step = -1

    def advance(self) -> None:
        path = tour(self.store.scene.count, _TOUR_STEPS)
        self._step = (self._step + 1) % len(path)
        self.show_value(path[self._step], FRAME_MS if self._step % _TOUR_STEPS else REST_MS)
