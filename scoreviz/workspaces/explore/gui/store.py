"""The explorer's store, and the player that sweeps its η."""

from fractions import Fraction

from scoreviz.core.progress import Progress
from scoreviz.gui.controls.player import FRAME_MS, REST_MS, Player
from scoreviz.gui.store import Store
from scoreviz.model.analysis import Analysis, analyze, draft_analysis
from scoreviz.model.scene import Scene
from scoreviz.workspaces.explore.plots.registry import solve_and_cache

_SWEEP_STEPS = 200


class ExplorerStore(Store[Scene, Analysis]):
    """Holds the explorer's scene. Only a typed loss is solved off the GUI thread."""

    patience = 0.06

    def solve_at_once(self, scene: Scene) -> Analysis | None:
        return analyze(scene) if scene.quick else None

    def solve_roughly(self, scene: Scene) -> Analysis | None:
        return draft_analysis(scene, self.result)

    def solve_slowly(self, scene: Scene, last: Analysis, progress: Progress) -> Analysis:
        return solve_and_cache(scene)


class SweepPlayer(Player[ExplorerStore]):
    """Sweeps η from end to end and back, resting at 0, ½ and 1."""

    option = "eta"
    _direction = 1

    def advance(self) -> None:
        position = round(self.store.scene.eta * _SWEEP_STEPS)
        self._direction = {0: 1, _SWEEP_STEPS: -1}.get(position, self._direction)
        position += self._direction
        pause = FRAME_MS if 2 * position % _SWEEP_STEPS else REST_MS
        self.show_value(Fraction(position, _SWEEP_STEPS), pause)
