"""Sets up the window for a step: shows its scene, hides parts, and outlines what to look at."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QFrame, QSlider, QWidget

from scoreviz.core.scene import BaseScene
from scoreviz.core.view import View
from scoreviz.gui.controls.sections import parts_in
from scoreviz.gui.widgets.status_panel import StatusPanel
from scoreviz.gui.workspace import Workspace
from scoreviz.lessons.lesson import LANDMARKS
from scoreviz.lessons.tasks import Handle
from scoreviz.plotting.hidden_parts import NOTHING_HIDDEN, HiddenParts


class Spotlight(QFrame):
    """An outline round the widget that a step asks the student to look at."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.target: QWidget | None = None
        self.hide()

    def point_at(self, target: QWidget | None) -> None:
        if self.target:
            self.target.removeEventFilter(self)
        self.target = target
        self.hide()
        if target:
            target.installEventFilter(self)
            self.setParent(target)
            self.resize(target.size())
            self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QResizeEvent):
            self.resize(event.size())
        return False


class Stage(QObject):
    """Applies a step to a workspace. `show_scene` brings up the workspace for a scene."""

    edited = Signal()
    confirmed = Signal()  # Enter was pressed on the widget that moves a task's handle

    def __init__(self, show_scene: Callable[[BaseScene], Workspace], window: QWidget) -> None:
        super().__init__(window)
        self._show_scene = show_scene
        self.workspace: Workspace | None = None
        self.spotlight = Spotlight(window)
        self._used: set[Workspace] = set()
        self._look = ""
        self._opened: QWidget | None = None  # the dock of the side panel that a step has opened
        self._unfocused: Handle | None = None  # its slider is disabled until the scene is solved
        self._enter = QShortcut(window)
        self._enter.setContext(Qt.ShortcutContext.WidgetShortcut)
        self._enter.setKeys([QKeySequence("Return"), QKeySequence("Enter")])
        self._enter.setEnabled(False)
        self._enter.activated.connect(self.confirmed)

    def set(self, scene: BaseScene, hidden_parts: HiddenParts, look: str) -> None:
        """Show a scene with some parts hidden, and outline the plot or landmark `look`."""
        self._release()
        before, self.workspace, self._look = self.workspace, None, look
        if before:
            before.pause()
            before.store.changed.disconnect(self._follow)
            before.store.edited.disconnect(self.edited)
        self.workspace = workspace = self._show_scene(scene)
        if before and before is not workspace:
            _hide_parts(before, NOTHING_HIDDEN)
        self._used.add(workspace)
        _hide_parts(workspace, hidden_parts)
        workspace.store.changed.connect(self._follow)  # some parts are made only once it is solved
        workspace.store.edited.connect(self.edited)
        self._follow()

    def open_panel(self, name: str) -> None:
        """Open the workspace's side panel of this name, if any, until the next scene is set."""
        assert self.workspace is not None
        for title, panel, _ in self.workspace.side_panels:
            if title.lower() == name and (dock := panel.parentWidget()):
                self._opened = dock if dock.isHidden() else None
                dock.show()
                dock.raise_()

    def focus_handle(self, handle: Handle) -> None:
        """Focus the widget on which the arrow keys move a task's handle, and Enter confirms."""
        assert self.workspace is not None
        mover = next(filter(QWidget.isEnabled, _movers(self.workspace, handle)), None)
        self._unfocused = None if mover else handle
        if mover:
            mover.setFocus()
            self._enter.setParent(mover)
            self._enter.setEnabled(True)

    def _release(self) -> None:
        if self._opened:
            self._opened.hide()
        self._opened = self._unfocused = None
        self._enter.setEnabled(False)

    def clear(self) -> None:
        """Undo all hiding, zooming and outlining in the workspaces that the lesson used."""
        self._release()
        if self.workspace:
            self.workspace.store.changed.disconnect(self._follow)
            self.workspace.store.edited.disconnect(self.edited)
            _hide_parts(self.workspace, NOTHING_HIDDEN)
        for each in self._used:  # a step may have left a single plot, zoomed in
            each.store.replace(each.store.scene.with_usual_plots())
        self.workspace, self._used = None, set()
        self.spotlight.point_at(None)

    def _follow(self) -> None:
        assert self.workspace is not None
        _hide_status_parts(self.workspace)
        target = _target(self.workspace, self._look) if self._look else None
        if target is not self.spotlight.target:
            self.spotlight.point_at(target)
        if self._unfocused:
            self.focus_handle(self._unfocused)


def _hide_parts(workspace: Workspace, hidden_parts: HiddenParts) -> None:
    for part, widget in parts_in(workspace.controls):
        widget.setHidden(part in hidden_parts.parts)
    workspace.store.hide(hidden_parts)
    _hide_status_parts(workspace)


def _hide_status_parts(workspace: Workspace) -> None:
    status = workspace.status
    for panel in [status] if isinstance(status, StatusPanel) else status.findChildren(StatusPanel):
        panel.hidden_parts(workspace.store.hidden_parts.parts)


def _target(workspace: Workspace, look: str) -> QWidget | None:
    if look not in LANDMARKS:
        return workspace.plots.views.get(look)
    if look == "status":
        return workspace.status
    return next(_inputs(workspace.controls, look.removesuffix("_control")), None)


def _movers(workspace: Workspace, handle: Handle) -> Iterator[QWidget]:
    """Yield the plots on which the arrow keys move a handle, and then its own slider."""
    scene, plots = workspace.store.scene, workspace.plots
    for name in filter(plots.views.__contains__, scene.shown):
        drag = plots.registry.kinds[name].drag
        nudged = (drag.by_steps(scene, way, View(-1, 1, 0, 1)) for way in (-1, 1) if drag)
        if any(handle.read(each) != handle.read(scene) for each in nudged):
            yield plots.views[name]
    yield from (
        each for each in _inputs(workspace.controls, handle.part) if isinstance(each, QSlider)
    )


def _inputs(controls: QWidget, part: str) -> Iterator[QWidget]:
    """Yield the visible inputs of one part of the controls, the main one first."""
    for name, section in parts_in(controls):
        for kind in (QComboBox, QAbstractSpinBox, QSlider) if name == part else ():
            yield from (each for each in section.findChildren(kind) if each.isVisibleTo(section))
