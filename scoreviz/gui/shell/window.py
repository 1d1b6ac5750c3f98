"""The main window: a frame of menus, bars and docks around whichever workspace is showing."""

from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QByteArray, QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QStatusTipEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QSizePolicy, QToolBar, QWidget

from scoreviz.core.scene import BaseScene
from scoreviz.core.workspaces import Workspaces
from scoreviz.gui.dialogs.common import move_onto_screen, resize_within_screen, settings
from scoreviz.gui.dialogs.manual import Manual
from scoreviz.gui.lessons.course import Course
from scoreviz.gui.lessons.menu import LessonsMenu
from scoreviz.gui.shell.docks import Docks
from scoreviz.gui.shell.menus import EditMenu, FileMenu, ViewMenu, show_go_to_menu
from scoreviz.gui.shell.presentation import Presentation
from scoreviz.gui.tabs import Tabs, batched_layout
from scoreviz.gui.theme import app_icon, apply_theme
from scoreviz.gui.widgets.basic import container, row
from scoreviz.gui.widgets.buttons import IconButton, add_action
from scoreviz.gui.widgets.labels import ThemedLabel
from scoreviz.gui.worker import Worker
from scoreviz.gui.workspace import Workspace
from scoreviz.plotting.style import Space, Type
from scoreviz.scenes.files import SCENE_SUFFIXES

_USUAL_SIZE = 1366, 768
_FOCUS_BY_KEYBOARD = Qt.WidgetAttribute.WA_KeyboardFocusChange
_MESSAGE_MS = 10_000
_BETWEEN_HINTS = "   "  # the last of several are left out where room is short


class _HintLine(ThemedLabel):
    """The line in the top bar. It shows a message, or else that work goes on, or else a hint."""

    def __init__(self) -> None:
        super().__init__(scale=Type.SMALL, wrap=False)
        self.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._hint, self._busy = "", False
        self._message_timer = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self._message_timer.timeout.connect(lambda: self.show_hint(self._hint))

    def show_message(self, message: str) -> None:
        """Confirm an action, for a few seconds."""
        self._show(message, "green", Qt.TextElideMode.ElideMiddle)  # keeps a file's name
        self._message_timer.start()

    def show_busy(self, busy: bool) -> None:
        if busy != self._busy:
            self._busy = busy
            self._message_timer.stop()
            self.show_hint(self._hint)

    def show_hint(self, text: str) -> None:
        """Show a hint, as soon as no message is showing."""
        self._hint, width = text, self.fontMetrics().horizontalAdvance
        while _BETWEEN_HINTS in text and width(text) > self.width():
            text = text.rpartition(_BETWEEN_HINTS)[0]
        if not self._message_timer.isActive():
            self._show("Solving…" if self._busy else text, "muted", Qt.TextElideMode.ElideRight)

    def _show(self, text: str, hue: str, cut: Qt.TextElideMode) -> None:
        self.set_hue(hue)
        self.setText(self.fontMetrics().elidedText(text, cut, self.width()))


class MainWindow(QMainWindow):
    """Shows one of `workspaces` at a time, starting with `scene`."""

    def __init__(self, workspaces: Workspaces, scene: BaseScene) -> None:
        super().__init__()
        self.setWindowIcon(app_icon())
        apply_theme(self)
        self.setAcceptDrops(True)
        self.tabs = Tabs(workspaces, self)
        self.lessons = Course(self.tabs, self)
        self.docks = Docks(self, self.tabs, self.lessons)
        self.presentation = Presentation(self, self.tabs, self.docks, self.lessons)
        self.setCentralWidget(self.presentation.centre)
        self.lessons_menu = LessonsMenu(self.lessons)
        self.lessons.unreadable.connect(self.presentation.centre.problem.show_text)
        self._add_menus()
        self._add_top_bar()
        self.tabs.built.connect(self._connect_workspace)
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._show_focus_hint)
        self.tabs.show_scene(scene)
        resize_within_screen(self, *_USUAL_SIZE)
        self._usual_layout = self.saveState()
        if isinstance(geometry := settings().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
            if not self.isMaximized():
                resize_within_screen(self, self.width(), self.height())
                move_onto_screen(self, self.pos())
        if isinstance(layout := settings().value("layout"), QByteArray):
            self.docks.restore(layout)

    @property
    def workspace(self) -> Workspace:
        return self.tabs.current

    def _add_menus(self) -> None:
        self.file_menu, edit = FileMenu(self.tabs, self), EditMenu(self.tabs, self)
        self._view_menu, help_menu = ViewMenu(self.tabs, self), QMenu("&Help", self)
        view, helps = partial(add_action, self._view_menu), partial(add_action, help_menu)
        view("Next &workspace", self.tabs.show_next, "F2", name="switch")
        view("&Go to a control…", partial(show_go_to_menu, self), "Ctrl+G", name="go_to")
        view("P&resentation mode", self.presentation.toggle, "F5", "F11", name="present")
        self._view_menu.addAction(self.docks.controls.toggleViewAction())
        view("Reset &layout", lambda: self.docks.restore(self._usual_layout), name="reset_layout")
        helps("&Manual", partial(self.show_manual, "window"), "F1", name="manual")
        helps("&Shortcuts", partial(self.show_manual, "shortcuts"), name="shortcuts")
        for menu in (self.file_menu, edit, self._view_menu, self.lessons_menu, help_menu):
            self.menuBar().addMenu(menu)
            # The window holds them too, so that they work while the menu bar is hidden.
            self.addActions([action for action in menu.actions() if action.shortcuts()])

    def _add_top_bar(self) -> None:
        """Add the bar of the tabs, the line for hints and messages, and the three main buttons."""
        self._line = line = _HintLine()
        self.tabs.notified.connect(line.show_message)
        self.lessons.loading.connect(line.show_busy)
        learn = IconButton("graduation-cap", "Lessons", lambda: None, "lessons_button")
        learn.setMenu(self.lessons_menu)
        present = IconButton("presentation", "Present", self.presentation.toggle, "present_button")
        export = IconButton("download", "Export…", self.file_menu.export, "export_button")
        parts, margin = (line, learn, present, export), (Space.SMALL, 0, Space.LARGE, 0)
        whole = row(self.tabs.bar, *parts, margin=margin, spacing=Space.MEDIUM, growing=[line])
        self.addToolBar(bar := QToolBar("Top bar", movable=False))
        bar.setObjectName("top_bar")
        bar.toggleViewAction().setVisible(False)
        bar.addWidget(container(whole))
        self.presentation.toggled.connect(bar.setHidden)

    def _connect_workspace(self, workspace: Workspace) -> None:
        workspace.notified.connect(self._line.show_message)
        workspace.store.lagging.connect(self._line.show_busy)
        actions = [*workspace.view_actions, *self.docks.add_panels(workspace)]
        self._view_menu.insertActions(self._view_menu.reset_zoom, actions)
        self.addActions(actions)
        for action in actions:  # its effect should be seen, from whichever tab it was asked for
            action.triggered.connect(lambda: self.tabs.show(workspace))

    def _show_focus_hint(self, _before: QWidget | None, focused: QWidget | None) -> None:
        """Show a control's status tip when the keyboard reaches it, as hovering would."""
        if focused and focused.window() is self and self.testAttribute(_FOCUS_BY_KEYBOARD):
            self._line.show_hint(focused.statusTip())

    def createPopupMenu(self) -> QMenu:
        menu = super().createPopupMenu() or QMenu(self)
        menu.removeAction(self.docks.lesson.toggleViewAction())  # it is empty without a lesson
        return menu

    def show_manual(self, page: str) -> Manual:
        manual = self.findChild(Manual) or Manual(self)
        manual.open_page(page)
        return manual

    def open(self, path: Path) -> None:
        """Open a lesson, a scene or a data file, according to its suffix."""
        if path.suffix.lower() == ".toml":
            self.lessons.open_file(path)
        elif path.suffix.lower() in SCENE_SUFFIXES:
            self.file_menu.open_scene(path)
        else:  # a table of text can have any name
            index = next(k for k, entry in enumerate(self.tabs.entries) if entry.files)
            self.tabs.open_at(index, path)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QStatusTipEvent):
            self._line.show_hint(event.tip())
        elif event.type() == QEvent.Type.ApplicationPaletteChange:
            with batched_layout(self, slow=True):
                apply_theme(self)
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.open(next(Path(url.toLocalFile()) for url in urls if url.isLocalFile()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.workspace.escape()
        else:
            super().keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.workspace.pause()
        if self.presentation.active:
            self.presentation.toggle()
        if self.lessons.lesson:  # or its arrangement of the side panels would be remembered
            self.docks.lesson.close()
        for worker in self.findChildren(Worker):
            worker.cancel()
        settings().setValue("geometry", self.saveGeometry())
        settings().setValue("layout", self.saveState())
        super().closeEvent(event)
