"""Builds each workspace on first use, and shows one at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QTabBar, QWidget

from scoreviz.core.scene import BaseScene
from scoreviz.core.workspaces import Workspaces
from scoreviz.gui.widgets.basic import column, container, named
from scoreviz.gui.workspace import Workspace

_NESTING = 8  # more than the levels of layouts in the window


class Tabs(QObject):
    """Holds the workspaces, their tab bar, and the three areas that the current one fills."""

    built = Signal(object)  # a Workspace
    opening = Signal(object)  # the Workspace that is about to get a data file, or None for a scene
    notified = Signal(str)  # a message for the top bar
    switched = Signal()
    changed = Signal()  # the current workspace's scene, or which one it is

    def __init__(self, entries: Workspaces, window: QWidget) -> None:
        super().__init__(window)
        self.entries, self._window = entries, window
        self._workspaces: dict[int, Workspace] = {}
        # Not QStackedWidgets, whose hidden pages would still claim their room.
        self._slots = [column(spacing=0) for _ in range(3)]
        self.controls, self.status, self.plot_area = map(container, self._slots)
        self.bar = named(QTabBar(expanding=False), "workspace", "Workspace")
        self.bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.bar.setUsesScrollButtons(False)
        for entry in entries:
            self.bar.addTab(entry.title)
        self.bar.currentChanged.connect(self.show_at)
        self.index = -1

    @property
    def current(self) -> Workspace:
        return self._workspaces[self.index]

    def show_at(self, index: int, first_scene: BaseScene | None = None) -> Workspace:
        """Switch to a tab. If its workspace is not built yet, it starts with `first_scene`."""
        if index == self.index:
            return self.current
        with batched_layout(self._window, slow=not (first_scene or index in self._workspaces)):
            if index not in self._workspaces:
                self._build(index, first_scene)
            if before := self._workspaces.get(self.index):
                before.pause()
                for part in before.parts:
                    part.hide()
            self.index = index
            self.bar.setCurrentIndex(index)
            for part in self.current.parts:
                part.show()
            self.current.controls.setFocus()
            self.switched.emit()
            self.changed.emit()
        return self.current

    def show(self, workspace: Workspace) -> None:
        self.show_at(self._index_of(workspace.store.scene.kind))

    def show_next(self) -> None:
        self.show_at((self.index + 1) % len(self.entries))

    def show_scene(self, scene: BaseScene) -> Workspace:
        """Switch to a scene's workspace and load it there, apart from any file that was open."""
        workspace = self.show_at(self._index_of(scene.kind), scene)
        workspace.store.load(scene)
        self.changed.emit()
        return workspace

    def open_scene(self, scene: BaseScene) -> None:
        """Show a scene that the user has asked for, which ends any lesson."""
        self.opening.emit(None)
        self.show_scene(scene)

    def open_at(self, index: int, path: Path) -> None:
        """Open a data file in a tab."""
        workspace = self.show_at(index)
        self.opening.emit(workspace)
        workspace.open(path)

    def _open_options(self, kind: str, options: dict[str, object]) -> None:
        """Open a workspace with its default scene, changed by these options."""
        scene_class = type(self.show_at(self._index_of(kind)).store.scene)
        self.open_scene(scene_class().changed(**options))

    def _index_of(self, kind: str) -> int:
        return self.entries.index(self.entries.named(kind))

    def _build(self, index: int, scene: BaseScene | None) -> None:
        workspace = self._workspaces[index] = self.entries[index].build(self._window, scene)
        for slot, part in zip(self._slots, workspace.parts, strict=True):
            slot.addWidget(part)
        workspace.store.edited.connect(self.changed)
        workspace.scene_requested.connect(self._open_options)
        self.built.emit(workspace)


@contextmanager
def batched_layout(window: QWidget, *, slow: bool = False) -> Iterator[None]:
    """Hold back painting, so that many changes to the layout arrange the plots only once.

    After `slow` changes, any input that is waiting goes before the plots.
    """
    if not (window.isVisible() and window.updatesEnabled()):
        yield
        return

    def finish() -> None:
        for _ in range(_NESTING):  # the sizes settle, by one level of widgets in each pass
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        window.setUpdatesEnabled(True)
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # the plots follow

    window.setUpdatesEnabled(False)
    try:
        yield
    finally:
        if slow:
            QTimer.singleShot(1, window, finish)
        else:
            finish()
