"""The docks around the plots, and the layout that is remembered between runs."""

from PySide6.QtCore import QByteArray, QObject, Qt, Signal
from PySide6.QtGui import QAction, QCloseEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from scoreviz.gui.lessons.course import Course
from scoreviz.gui.tabs import Tabs
from scoreviz.gui.widgets.basic import SIDE_DIGITS, container, digits_wide, row
from scoreviz.gui.widgets.buttons import bare_icon
from scoreviz.gui.widgets.labels import heading
from scoreviz.gui.workspace import Workspace
from scoreviz.plotting.style import Space

_Area = Qt.DockWidgetArea


class Dock(QDockWidget):
    """A dock widget that signals when the user closes it."""

    closed = Signal()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()
        super().closeEvent(event)


def _title_bar(dock: Dock) -> QWidget:
    title = dock.windowTitle()
    close = bare_icon("x", f"Close the {title.lower()}", dock.close)
    margin = Space.LARGE, Space.LARGE, Space.MEDIUM, 0
    return container(row(heading(title), None, close, margin=margin))


class Docks(QObject):
    """Holds the docks of the controls, the lesson and each workspace's side panels."""

    def __init__(self, window: QMainWindow, tabs: Tabs, lessons: Course) -> None:
        super().__init__(window)
        self._window, self._tabs, self._lessons = window, tabs, lessons
        self.controls = self._add("Controls", tabs.controls, _Area.LeftDockWidgetArea)
        self.lesson = self._add("Lesson", QWidget(), _Area.RightDockWidgetArea)
        self.lesson.closed.connect(lessons.end)
        self.lesson.closed.connect(lambda: self._tab_panels_with(self.lesson))
        self.lesson.hide()
        self._lesson_folded = False
        lessons.begun.connect(self._show_lesson)
        lessons.staged.connect(self._follow_workspace)
        self._owners: dict[Dock, Workspace] = {}
        self._hidden_with_workspace: set[Dock] = set()  # open, but its workspace is not showing
        tabs.switched.connect(self._follow_workspace)
        tabs.opening.connect(self._end_lesson_in)

    @property
    def sides(self) -> list[Dock]:
        return [self.lesson, *self._owners]

    def add_panels(self, workspace: Workspace) -> list[QAction]:
        """Dock a workspace's side panels, and return the actions that show them."""
        actions = []
        for title, panel, shortcut in workspace.side_panels:
            dock = self._add(title, panel, _Area.RightDockWidgetArea)
            self._owners[dock] = workspace
            self._tab_panels_with(self.controls if self._lessons.lesson else self.lesson)
            dock.hide()
            dock.toggleViewAction().setShortcut(shortcut)
            actions.append(dock.toggleViewAction())
        return actions

    def restore(self, layout: QByteArray) -> None:
        self._window.restoreState(layout)
        if self._lessons.lesson:  # it may have been opened since the layout was saved
            self._tab_panels_with(self.controls)
        self._follow_workspace()

    def fold_lesson(self, folded: bool) -> None:
        """Hide the lesson's panel to give its room to the plots, or bring it back."""
        self._lesson_folded = folded
        self._follow_workspace()

    def _tab_panels_with(self, host: Dock) -> None:
        for dock in self._owners:
            self._window.tabifyDockWidget(host, dock)

    def _show_lesson(self) -> None:
        from scoreviz.gui.lessons.panel import LessonPanel  # it is too slow for start-up

        if not isinstance(self.lesson.widget(), LessonPanel):
            self.lesson.setWidget(LessonPanel(self._lessons))
        self._tab_panels_with(self.controls)  # so that a side panel never covers the lesson
        self.lesson.show()

    def _end_lesson_in(self, workspace: Workspace | None) -> None:
        """End a lesson in this workspace, or in any, as it would hide the user's own results."""
        if workspace in (None, self._lessons.workspace):
            self.lesson.close()

    def fit_sides(self, scale: float) -> None:
        """Give the side panels the room that type of this scale needs."""
        most = self._window.screen().size().width() // 3
        width = min(round(digits_wide(SIDE_DIGITS) * scale), most)
        self._window.resizeDocks(self.sides, [width] * len(self.sides), Qt.Orientation.Horizontal)

    def _add(self, title: str, panel: QWidget, area: Qt.DockWidgetArea) -> Dock:
        dock = Dock(title, self._window)
        dock.setObjectName(f"{title.lower()}_dock")
        dock.setWidget(panel)
        dock.setTitleBarWidget(_title_bar(dock) if area == _Area.RightDockWidgetArea else QWidget())
        dock.toggleViewAction().setObjectName(f"toggle_{title.lower()}")
        dock.toggleViewAction().triggered.connect(dock.raise_)
        self._window.addDockWidget(area, dock)
        return dock

    def _follow_workspace(self) -> None:
        current = self._tabs.current
        teaching = self._lessons.lesson is not None and not self._lesson_folded
        self.lesson.setVisible(teaching)
        for dock, owner in self._owners.items():
            if owner is not current and not dock.isHidden():
                self._hidden_with_workspace.add(dock)
                dock.hide()
            elif owner is current and dock in self._hidden_with_workspace:
                self._hidden_with_workspace.remove(dock)
                dock.show()
