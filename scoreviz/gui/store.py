"""The one place that holds the scene. Panels write to it and listen to it, never to each other."""

from PySide6.QtCore import QObject, Signal

from scoreviz.model.analysis import analyze
from scoreviz.model.scene import Scene

_LONGEST_HISTORY = 200


class Store(QObject):
    changed = Signal()

    def __init__(self, scene: Scene, parent: QObject) -> None:
        super().__init__(parent)
        self.analysis = analyze(scene)
        self.concealed = False  # while a question is open, nothing on screen gives its answer
        self._past: list[Scene] = []
        self._future: list[Scene] = []
        self._gesture: object = None

    @property
    def scene(self) -> Scene:
        return self.analysis.scene

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def edit(self, gesture: object = None, **options: object) -> None:
        """Change some options. Bad ones raise InputError and leave the scene as it was."""
        self.replace(self.scene.changed(**options), gesture)

    def replace(self, scene: Scene, gesture: object = None) -> None:
        """Changes in a row with the same `gesture` undo as one."""
        if scene == self.scene:
            return
        analysis = analyze(scene)
        if gesture is None or gesture is not self._gesture:
            self._past = [*self._past[1 - _LONGEST_HISTORY :], self.scene]
        self.analysis, self._gesture, self._future = analysis, gesture, []
        self.changed.emit()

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
            trail.append(self.scene)
            self.analysis, self._gesture = analyze(source.pop()), None
            self.changed.emit()
