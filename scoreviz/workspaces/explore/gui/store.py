"""The explorer's store. Only a typed loss is solved off the window's thread."""

from PySide6.QtCore import QObject

from scoreviz.core.progress import Progress
from scoreviz.gui.store import Store
from scoreviz.model.analysis import Analysis, analyze
from scoreviz.model.scene import Scene
from scoreviz.workspaces.explore.plots.registry import solve_and_cache


class ExplorerStore(Store[Scene, Analysis]):
    patience = 0.08

    def __init__(self, scene: Scene, parent: QObject) -> None:
        super().__init__(scene, analyze(scene), "scene", parent)

    def edit(self, gesture: object = None, **options: object) -> None:
        """Change some options. Bad ones raise InputError and leave the scene as it was."""
        self.replace(self.scene.changed(**options), gesture)

    def solve_at_once(self, scene: Scene) -> Analysis | None:
        return analyze(scene) if scene.quick else None

    def solve_roughly(self, scene: Scene) -> Analysis | None:
        from scoreviz.model.analysis import draft_analysis

        return draft_analysis(scene, self.result)

    def solve_slowly(self, scene: Scene, last: Analysis, progress: Progress) -> Analysis:
        return solve_and_cache(scene)
