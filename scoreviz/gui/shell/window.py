"""The main window: a frame of menus and docks around whichever workspace is showing."""

from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QByteArray, QEvent, Qt
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
    QResizeEvent,
    QStatusTipEvent,
    QWindowStateChangeEvent,
)
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QWidget

from scoreviz.core.scene import BaseScene
from scoreviz.core.workspaces import Workspaces
from scoreviz.gui.dialogs.common import settings
from scoreviz.gui.dialogs.export import ExportDialog
from scoreviz.gui.dialogs.manual import Manual
from scoreviz.gui.lessons.course import Course, LessonsMenu
from scoreviz.gui.lessons.deck import DeckEditor
from scoreviz.gui.shell.docks import Docks
from scoreviz.gui.shell.file_menu import FileMenu
from scoreviz.gui.shell.menus import EditMenu, ViewMenu, show_go_to_menu
from scoreviz.gui.shell.presentation import Presentation
from scoreviz.gui.shell.top_bar import TopBar
from scoreviz.gui.tabs import Tabs, batched_layout
from scoreviz.gui.theme import app_icon, apply_theme
from scoreviz.gui.widgets.basic import move_onto_screen, resize_within_screen
from scoreviz.gui.widgets.buttons import add_action
from scoreviz.gui.worker import Worker
from scoreviz.gui.workspace import Workspace

_USUAL_SIZE = 1366, 768
_FOCUS_BY_KEYBOARD = Qt.WidgetAttribute.WA_KeyboardFocusChange


class MainWindow(QMainWindow):
    """Shows one of `workspaces` at a time, starting with `scene`."""

    def __init__(self, workspaces: Workspaces, scene: BaseScene) -> None:
        super().__init__()
        self.setWindowTitle("scoreviz")
        self.setWindowIcon(app_icon())
        apply_theme(self)
        self.setAcceptDrops(True)
        self.tabs = Tabs(workspaces, self)
        self.lessons = Course(self.tabs, self)
        self.docks = Docks(self, self.tabs, self.lessons)
        self.presentation = Presentation(self, self.tabs, self.docks, self.lessons)
        self.setCentralWidget(self.presentation.centre)
        self.lessons_menu = LessonsMenu(self.lessons, self.tabs, self)
        self.deck = DeckEditor(self.lessons, self.tabs, self.lessons_menu, self)
        self.deck.unreadable.connect(self.presentation.centre.problem.show_text)
        self.top_bar = TopBar(
            self.tabs.bar, self.lessons_menu, self.presentation.toggle, self.export
        )
        self.addToolBar(self.top_bar)
        self.presentation.toggled.connect(self.top_bar.setHidden)
        self._add_menus()
        self.tabs.built.connect(self._connect_workspace)
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._show_focus_hint)
        self.tabs.show_scene(scene)
        resize_within_screen(self, *_USUAL_SIZE)
        self._usual_layout = self.saveState()
        if isinstance(geometry := settings().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
            if not self.isMaximized():
                move_onto_screen(self)
        if isinstance(layout := settings().value("layout"), QByteArray):
            self.docks.restore(layout)

    @property
    def workspace(self) -> Workspace:
        return self.tabs.current

    def _add_menus(self) -> None:
        self.file_menu, edit = FileMenu(self.tabs, self), EditMenu(self.tabs, self)
        self._view_menu = ViewMenu(self.tabs, self)
        files, view, help_menu = self.file_menu, self._view_menu, QMenu("&Help", self)
        add_action(files, "&Export figure…", self.export, "Ctrl+E", name="export")
        files.addSeparator()
        add_action(files, "&Quit", self.close, "Ctrl+Q")
        add_action(view, "Next &workspace", self.tabs.show_next, "F2", name="switch")
        add_action(
            view, "&Go to a control…", partial(show_go_to_menu, self), "Ctrl+G", name="go_to"
        )
        add_action(
            view, "P&resentation mode", self.presentation.toggle, "F5", "F11", name="present"
        )
        view.addAction(self.docks.controls.toggleViewAction())
        add_action(
            view,
            "Reset &layout",
            lambda: self.docks.restore(self._usual_layout),
            name="reset_layout",
        )
        add_action(help_menu, "&Manual", partial(self.show_manual, "window"), "F1", name="manual")
        add_action(
            help_menu, "&Shortcuts", partial(self.show_manual, "shortcuts"), name="shortcuts"
        )
        for menu in (files, edit, view, self.lessons_menu, help_menu):
            self.menuBar().addMenu(menu)
            # The window holds them too, so that they work while the menu bar is hidden.
            self.addActions([action for action in menu.actions() if action.shortcuts()])
        self.lessons_menu.notified.connect(self.top_bar.show_message)
        self.deck.notified.connect(self.top_bar.show_message)
        self.lessons.loading.connect(self.top_bar.show_busy)
        files.opened.connect(self._show_scene)
        files.notified.connect(self.top_bar.show_message)
        edit.notified.connect(self.top_bar.show_message)

    def _connect_workspace(self, workspace: Workspace) -> None:
        workspace.notified.connect(self.top_bar.show_message)
        workspace.scene_requested.connect(self._show_options)
        workspace.store.lagging.connect(self.top_bar.show_busy)
        actions = [*workspace.view_actions, *self.docks.add_panels(workspace)]
        self._view_menu.add_workspace_actions(actions)
        self.addActions(actions)
        for action in actions:  # its effect should be seen, from whichever tab it was asked for
            action.triggered.connect(lambda: self.tabs.show(workspace))

    def _show_focus_hint(self, _before: QWidget | None, focused: QWidget | None) -> None:
        """Show a control's status tip when the keyboard reaches it, as hovering would."""
        if focused and focused.window() is self and self.testAttribute(_FOCUS_BY_KEYBOARD):
            self.top_bar.hint(focused.statusTip())

    def createPopupMenu(self) -> QMenu:
        menu = super().createPopupMenu() or QMenu(self)
        menu.removeAction(self.docks.lesson.toggleViewAction())  # it is empty without a lesson
        return menu

    def _show_options(self, kind: str, options: dict[str, object]) -> None:
        """Open a workspace with its default scene, changed by these options."""
        self.docks.lesson.close()
        store = self.tabs.show_at([entry.kind for entry in self.tabs.entries].index(kind)).store
        self.tabs.show_scene(type(store.scene)().changed(**options))

    def _show_scene(self, scene: BaseScene) -> None:
        self.docks.lesson.close()
        self.tabs.show_scene(scene)

    def export(self) -> None:
        self.workspace.pause()
        if (source := self.workspace.exportable()) is None:
            self.top_bar.show_message("There is nothing here to export yet.")
            return
        dialog = ExportDialog(self, source)
        dialog.exported.connect(self.top_bar.show_message)
        dialog.open()

    def show_manual(self, page: str) -> Manual:
        manual = self.findChild(Manual) or Manual(self)
        manual.open_page(page)
        return manual

    def open(self, path: Path) -> None:
        """Open a lesson, a scene or a data file, according to its suffix."""
        if path.suffix.lower() == ".toml":
            self.lessons.open_file(path)
        else:
            self.file_menu.open(path)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QStatusTipEvent):
            self.top_bar.hint(event.tip())
        elif isinstance(event, QWindowStateChangeEvent):
            self.presentation.follow_window_state(event)
        elif event.type() == QEvent.Type.ApplicationPaletteChange:
            with batched_layout(self):
                apply_theme(self)
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.presentation.refit()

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
