"""The main window: puts the panels around the plots and gives them their menus."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QWidget

from scoreviz.export.open_scene import SCENE_SUFFIXES
from scoreviz.export.save import Sheet, sheet_of
from scoreviz.gui.appearance import app_icon
from scoreviz.gui.canvas.plot_grid import ExplorerPlots
from scoreviz.gui.dialogs.export import Exportable, ExportDialog
from scoreviz.gui.dialogs.files import settings
from scoreviz.gui.dialogs.manual import Manual
from scoreviz.gui.explore.controls import Controls
from scoreviz.gui.explore.derivation import DerivationPanel
from scoreviz.gui.explore.player import Player
from scoreviz.gui.explore.status import StatusPanel
from scoreviz.gui.lessons.menu import LessonsMenu
from scoreviz.gui.lessons.panel import LessonPanel, Sequel
from scoreviz.gui.lessons.spotlight import Spotlight
from scoreviz.gui.shell.edit_menu import EditMenu
from scoreviz.gui.shell.file_menu import SceneFiles
from scoreviz.gui.shell.presentation import Presentation
from scoreviz.gui.shell.tabs import Workspaces
from scoreviz.gui.shell.view_menu import ViewMenu
from scoreviz.gui.store import Store
from scoreviz.gui.widgets.basic import column, complain, holder
from scoreviz.gui.widgets.menus import add_action
from scoreviz.gui.widgets.words import Notice, Words
from scoreviz.gui.worker import Worker
from scoreviz.model.scene import Scene
from scoreviz.model.view import PLOTS
from scoreviz.teach.lesson import Lesson

if TYPE_CHECKING:
    from scoreviz.gui.check.workspace import CheckWorkspace

_Area = Qt.DockWidgetArea
_USUAL_SIZE = QSize(1366, 740)


class _Dock(QDockWidget):
    closed = Signal()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()
        super().closeEvent(event)


class MainWindow(QMainWindow):
    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.setWindowTitle("scoreviz")
        self.setWindowIcon(app_icon())
        self.setAcceptDrops(True)
        self.store = Store(scene, self)
        self.store.refused.connect(partial(complain, self))
        self.notice, solving = Notice(), Words("Solving…", "muted")
        self.statusBar().addPermanentWidget(solving)
        solving.hide()
        self.store.lagging.connect(solving.setVisible)
        self.statusBar().addPermanentWidget(self.notice)
        self.statusBar().showMessage(
            "Drag on a plot to change η. New here? Start with the Lessons menu."
        )
        self.player = Player(self.store, self)
        self._add_panels()
        self._add_menus()
        self.resize(
            _USUAL_SIZE.boundedTo(self.screen().availableSize().expandedTo(QSize(1024, 600)))
        )
        self._usual_layout = self.saveState()
        if isinstance(geometry := settings().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        if isinstance(layout := settings().value("layout"), QByteArray):
            self.restore_docks(layout)

    def _add_panels(self) -> None:
        controls = Controls(self.store, self.player, self.export)
        self.controls_dock = self._add_dock("Controls", controls, _Area.LeftDockWidgetArea)
        self.plots, self.presentation = ExplorerPlots(self.store), Presentation(self)
        stage = column(self.presentation.banner, self.plots, spacing=0)
        stage.setStretch(1, 1)
        self.workspaces = Workspaces(holder(stage), self)
        self.workspaces.tabs.currentChanged.connect(lambda: self.player.setChecked(False))
        self.workspaces.made_check.connect(self._connect_check)
        self.setCentralWidget(self.workspaces)
        self.status = StatusPanel(self.store)
        self.status_dock = self._add_dock("Status", self.status, _Area.BottomDockWidgetArea)
        self.status_dock.setTitleBarWidget(QWidget())
        self.lessons, self.derivation = LessonPanel(self.store), DerivationPanel(self.store)
        self._lesson_dock = self._add_dock("Lesson", self.lessons, _Area.RightDockWidgetArea)
        self._derivation_dock = self._add_dock(
            "Derivation", self.derivation, _Area.RightDockWidgetArea
        )
        self.tabifyDockWidget(self._lesson_dock, self._derivation_dock)
        self._lesson_dock.closed.connect(self.lessons.end)
        self._lesson_dock.hide()
        self._derivation_dock.hide()
        self.spotlight = Spotlight(self)
        self._landmark = ""
        self.lessons.pointed.connect(self._point_at)
        self.store.changed.connect(self._point_at_late_plot)

    def _add_dock(self, title: str, panel: QWidget, area: Qt.DockWidgetArea) -> _Dock:
        dock = _Dock(title, self)
        dock.setObjectName(f"{title.lower()}_dock")
        dock.setWidget(panel)
        dock.toggleViewAction().setObjectName(f"toggle_{title.lower()}")
        dock.toggleViewAction().triggered.connect(dock.raise_)
        self.addDockWidget(area, dock)
        return dock

    def _add_menus(self) -> None:
        files, view, help_menu = (
            QMenu("&File", self),
            ViewMenu(self.store, self),
            QMenu("&Help", self),
        )
        edit, self.lessons_menu = EditMenu(self.store, self.exportable, self), LessonsMenu(self)
        self.scene_files = SceneFiles(self.store, self, files)
        files.addSeparator()
        add_action(
            files, "&Check a score file…", self._ask_for_scores, "Ctrl+Shift+O", name="check_file"
        )
        add_action(files, "&Export figure…", self.export, "Ctrl+E", name="export")
        files.addSeparator()
        add_action(files, "&Quit", self.close, "Ctrl+Q")
        add_action(view, "S&witch workspace", self.workspaces.toggle, "F2", name="switch")
        view.addAction(self.player)
        add_action(
            view, "P&resentation mode", self.presentation.toggle, "F5", "F11", name="present"
        )
        view.addSeparator()
        docks = (self._derivation_dock, self.controls_dock, self.status_dock)
        view.addActions([dock.toggleViewAction() for dock in docks])
        self._derivation_dock.toggleViewAction().setShortcut("Ctrl+D")
        add_action(view, "Reset &layout", self._reset_layout, name="reset_layout")
        add_action(help_menu, "&Manual", partial(self.show_manual, "window"), "F1", name="manual")
        add_action(
            help_menu, "&Shortcuts", partial(self.show_manual, "shortcuts"), name="shortcuts"
        )
        for menu in (files, edit, view, self.lessons_menu, help_menu):
            self.menuBar().addMenu(menu)
            # The window holds them too, so that they work while the menu bar is hidden.
            self.addActions([action for action in menu.actions() if action.shortcuts()])
        for dock in docks:
            dock.toggleViewAction().triggered.connect(self.workspaces.show_explorer)
        # A change of scene, from whatever menu, should be seen.
        self.store.changed.connect(self.workspaces.show_explorer)
        self.scene_files.opened.connect(self.workspaces.show_explorer)
        self.lessons_menu.chosen.connect(self._teach)
        self.scene_files.opened.connect(self._lesson_dock.close)
        self.scene_files.told.connect(self.notice.say)
        edit.told.connect(self.notice.say)

    def createPopupMenu(self) -> QMenu:
        menu = super().createPopupMenu() or QMenu(self)
        menu.removeAction(self._lesson_dock.toggleViewAction())  # it is empty without a lesson
        return menu

    def _teach(self, lesson: Lesson, index: int, sequel: Sequel | None) -> None:
        self.workspaces.show_explorer()
        self._lesson_dock.show()
        self._lesson_dock.raise_()
        self.lessons.begin(lesson, index, sequel)

    def _point_at(self, name: str) -> None:
        self._landmark = name
        widget = f"plot_{name}" if name in PLOTS else name.removesuffix("_control")
        self.spotlight.point_at(self.findChild(QWidget, widget) if name else None)

    def _point_at_late_plot(self) -> None:
        """A step with a typed loss may name a plot that is made only once it is solved."""
        if self._landmark and self.spotlight.target is None:
            self._point_at(self._landmark)

    def _connect_check(self, check: "CheckWorkspace") -> None:
        check.explore.connect(self._explore)
        check.export.connect(self.export)
        check.session.told.connect(self.notice.say)

    def _explore(self, scene: Scene) -> None:
        self.workspaces.show_explorer()
        self._lesson_dock.close()
        self.store.replace(scene)

    def _ask_for_scores(self) -> None:
        self.workspaces.show_check().source.ask_for_file()

    def exportable(self) -> Exportable | None:
        if self.workspaces.checking:
            return self.workspaces.show_check().exportable()
        scene, concealed = self.store.scene, self.store.concealed

        def sheet(names: list[str]) -> Sheet:
            same = tuple(names) == scene.shown
            return sheet_of(scene if same else scene.changed(plots=names), concealed=concealed)

        return Exportable(PLOTS, scene.shown, sheet)

    def export(self) -> None:
        self.player.setChecked(False)
        if (source := self.exportable()) is None:
            self.notice.say("Open a score file first, to have something to export.")
            return
        dialog = ExportDialog(self, source)
        dialog.exported.connect(self.notice.say)
        dialog.open()

    def show_manual(self, page: str) -> Manual:
        manual = self.findChild(Manual) or Manual(self)
        manual.open_page(page)
        return manual

    def restore_docks(self, layout: QByteArray) -> None:
        self.workspaces.show_explorer()
        self.restoreState(layout)
        self._lesson_dock.setVisible(self.lessons.lesson is not None)

    def fit_docks(self) -> None:
        """Give the docks the room that their present type needs."""
        self.resizeDocks(
            [self.status_dock], [self.status.sizeHint().height()], Qt.Orientation.Vertical
        )
        width = min(self.lessons.sizeHint().width(), self.screen().size().width() // 3)
        sides = [self._lesson_dock, self._derivation_dock]
        self.resizeDocks(sides, [width, width], Qt.Orientation.Horizontal)

    def _reset_layout(self) -> None:
        self.restore_docks(self._usual_layout)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        if path.suffix.lower() == ".toml":
            self.lessons_menu.open_file(path)
        elif path.suffix.lower() in SCENE_SUFFIXES:
            self.scene_files.open(path)
        else:
            self.workspaces.show_check().session.open(path)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.store.scene.probe is not None:
            self.store.edit(probe=None)
        else:
            self.store.edit(enlarged=None)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.player.setChecked(False)
        for worker in self.findChildren(Worker):
            worker.cancel()
        if self.presentation.active:
            self.presentation.toggle()
        self.workspaces.show_explorer()  # so that its docks are remembered as shown
        settings().setValue("geometry", self.saveGeometry())
        settings().setValue("layout", self.saveState())
        super().closeEvent(event)
