"""Sets up the window for a step: shows its scene, hides parts, and outlines what to look at."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QFrame, QLabel, QSlider, QWidget

from scoreviz.core.scene import BaseScene
from scoreviz.core.view import View
from scoreviz.gui.controls.sections import parts_in
from scoreviz.gui.tabs import Tabs
from scoreviz.gui.widgets.basic import scroll_to
from scoreviz.gui.widgets.typeset import FormulaView
from scoreviz.gui.workspace import Workspace
from scoreviz.plotting.hidden_parts import NOTHING_HIDDEN, HiddenParts

if TYPE_CHECKING:
    from scoreviz.lessons.tasks import Handle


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
    """Applies a step to the workspace of its scene."""

    def __init__(self, tabs: Tabs, window: QWidget) -> None:
        super().__init__(window)
        self._tabs, self._look, self._used = tabs, "", set[Workspace]()
        self.workspace: Workspace | None = None
        self.spotlight = Spotlight(window)
        self._opened: QWidget | None = None  # the dock of the side panel that a step has opened
        self._unfocused: Handle | None = None  # its slider is disabled until the scene is solved
        self.enter = QShortcut(window)
        self.enter.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.enter.setEnabled(False)
        self.enter.setKeys([QKeySequence("Return"), QKeySequence("Enter")])
        tabs.built.connect(lambda workspace: workspace.store.changed.connect(self._follow))

    def set(self, scene: BaseScene, hidden_parts: HiddenParts, look: str) -> None:
        """Show a scene with some parts hidden, and outline the plot or landmark `look`."""
        if before := self._release():
            before.pause()
        self.workspace, self._look = self._tabs.show_scene(scene), look
        if before and before is not self.workspace:
            _hide_parts(before, NOTHING_HIDDEN)
        self._used.add(self.workspace)
        _hide_parts(self.workspace, hidden_parts)
        self._follow()

    def recall(self) -> None:
        """Go back to the step's tab."""
        if self.workspace:
            self._tabs.show(self.workspace)

    def open_panel(self, name: str) -> None:
        """Open a side panel until the next scene is set. A section may follow a colon."""
        name, _, section = name.partition(": ")
        for title, panel, _ in self._tabs.current.side_panels:
            if title.lower() == name and (dock := panel.parentWidget()):
                self._opened = dock if dock.isHidden() else None
                dock.show()
                dock.raise_()
                if section:
                    _scroll_to_section(panel, section)

    def focus_handle(self, handle: "Handle") -> None:
        """Focus the widget on which the arrow keys move a task's handle, and `enter` confirms."""
        mover = next(filter(QWidget.isEnabled, _movers(self._tabs.current, handle)), None)
        self._unfocused = None if mover else handle
        if mover:
            mover.setFocus()
            self.enter.setParent(mover)
            self.enter.setEnabled(True)

    def clear(self) -> None:
        """Undo all hiding, zooming and outlining in the workspaces that the lesson used."""
        if workspace := self._release():
            _hide_parts(workspace, NOTHING_HIDDEN)
        for each in self._used:  # a step may have left a single plot, zoomed in
            each.store.replace(each.store.scene.with_usual_plots())
        self._used.clear()
        self.spotlight.point_at(None)

    def _release(self) -> Workspace | None:
        """Stop following the workspace of the last step, and return it."""
        if self._opened:
            self._opened.hide()
        self.enter.setEnabled(False)
        workspace, self.workspace = self.workspace, None
        self._opened = self._unfocused = None
        return workspace

    def _follow(self) -> None:
        """Apply the step to the widgets that are made or enabled only once a scene is solved."""
        if workspace := self.workspace:
            if (target := _target(workspace, self._look)) is not self.spotlight.target:
                self.spotlight.point_at(target)
            if self._unfocused and workspace is self._tabs.current:
                self.focus_handle(self._unfocused)


def _scroll_to_section(panel: QWidget, title: str) -> None:
    """Bring the section with this heading into view, and again once its formulas are typeset."""
    for label in filter(QWidget.isVisible, panel.findChildren(QLabel)):
        if label.text().lower().endswith(title) and (section := label.parentWidget()):
            scroll_to(section)
            again, once = partial(scroll_to, section), Qt.ConnectionType.SingleShotConnection
            for view in section.findChildren(FormulaView):
                view.measured.connect(again, once)


def _hide_parts(workspace: Workspace, hidden_parts: HiddenParts) -> None:
    for part, widget in parts_in(workspace.controls):
        widget.setHidden(part in hidden_parts.parts)
    workspace.store.hide(hidden_parts)


def _target(workspace: Workspace, look: str) -> QWidget | None:
    if not look or look in workspace.plots.registry.kinds:
        return workspace.plots.views.get(look)
    if look == "status":
        return workspace.status
    return next(_inputs(workspace.controls, look.removesuffix("_control")), None)


def _movers(workspace: Workspace, handle: "Handle") -> Iterator[QWidget]:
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
