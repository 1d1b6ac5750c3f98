"""The one place that holds the scene. Panels write to it and listen to it, never to each other."""

from PySide6.QtCore import QObject, Signal

from scoreviz.gui.worker import Worker
from scoreviz.model.analysis import Analysis, analyze
from scoreviz.model.scene import Scene
from scoreviz.plots.explore.build import warmed

_LONGEST_HISTORY = 200
_LONGEST_STALL = 0.08  # seconds


class Store(QObject):
    """A typed loss can be slow to solve, so `scene`, which is on screen, may lag `wanted`."""

    changed = Signal()
    lagging = Signal(bool)
    refused = Signal(str)

    def __init__(self, scene: Scene, parent: QObject) -> None:
        super().__init__(parent)
        self.analysis = analyze(scene)
        self.concealed = False  # while a question is open, nothing on screen gives its answer
        self._past: list[Scene] = []
        self._future: list[Scene] = []
        self._gesture: object = None
        self._pending = scene
        self._solver = Worker(self, "scene")
        self._solver.failed.connect(self._refuse)

    @property
    def scene(self) -> Scene:
        return self.analysis.scene

    @property
    def wanted(self) -> Scene:
        return self._pending if self._solver.busy else self.scene

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def edit(self, gesture: object = None, **options: object) -> None:
        """Change some options. Bad ones raise InputError and leave the scene as it was."""
        self.replace(self.wanted.changed(**options), gesture)

    def replace(self, scene: Scene, gesture: object = None) -> None:
        """Changes in a row with the same `gesture` undo as one."""
        if scene == self.wanted:
            return
        if gesture is None or gesture is not self._gesture:
            self._past = [*self._past[1 - _LONGEST_HISTORY :], self.wanted]
        self._gesture, self._future = gesture, []
        self._solve(scene)

    def conceal(self, concealed: bool) -> None:
        if concealed != self.concealed:
            self.concealed = concealed
            self.changed.emit()

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def _travel(self, source: list[Scene], trail: list[Scene]) -> None:
        if source:
            trail.append(self.wanted)
            self._gesture = None
            self._solve(source.pop())

    def _solve(self, scene: Scene) -> None:
        if scene.formula is None:
            self._solver.cancel()
            self._publish(analyze(scene))
            return
        self._pending, behind = scene, self._solver.busy
        self._solver.start(lambda _: analyze(warmed(scene)), self._publish)
        self._solver.wait(0 if behind else _LONGEST_STALL)
        self.lagging.emit(self._solver.busy)

    def _publish(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.lagging.emit(False)
        self.changed.emit()

    def _refuse(self, reason: str) -> None:
        if self._past[-1:] == [self.scene]:
            self._past.pop()
        self._gesture = None
        self._publish(self.analysis)  # puts the controls back
        self.refused.emit(reason)
