"""The main window: puts the panels around the plots and gives them their menus."""

from functools import partial

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QWidget

from scoreviz.export.page import parse_page
from scoreviz.export.save import Sheet, sheet_of
from scoreviz.gui.appearance import app_icon, theme_of
from scoreviz.gui.controls import Controls
from scoreviz.gui.export_dialog import ExportDialog, copy_picture
from scoreviz.gui.file_dialogs import settings
from scoreviz.gui.manual import Manual
from scoreviz.gui.menus import add_action
from scoreviz.gui.plot_grid import ExplorerPlots
from scoreviz.gui.status import StatusPanel
from scoreviz.gui.store import Store
from scoreviz.gui.view_menu import ViewMenu
from scoreviz.gui.widgets import Notice
from scoreviz.gui.worker import Worker
from scoreviz.model.scene import Scene
from scoreviz.model.view import PLOTS

_Area = Qt.DockWidgetArea
_Keys = QKeySequence.StandardKey
_USUAL_SIZE = QSize(1366, 740)


class MainWindow(QMainWindow):
    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.setWindowTitle("scoreviz")
        self.setWindowIcon(app_icon())
        self.store = Store(scene, self)
        self._copier = Worker(self, "matplotlib")
        self._add_menus()
        controls = Controls(self.store, self._export_action)
        self._add_dock("Controls", controls, _Area.LeftDockWidgetArea)
        self.plots = ExplorerPlots(self.store)
        self.setCentralWidget(self.plots)
        status = self._add_dock("Status", StatusPanel(self.store), _Area.BottomDockWidgetArea)
        status.setTitleBarWidget(QWidget())
        add_action(self.view_menu, "Reset &layout", self.reset_layout, name="reset_layout")
        self.notice = Notice()
        self.statusBar().addPermanentWidget(self.notice)
        self.statusBar().showMessage("Drag on a plot to change η or to probe the risk.")
        self.resize(
            _USUAL_SIZE.boundedTo(self.screen().availableSize().expandedTo(QSize(1024, 600)))
        )
        self._usual_layout = self.saveState()
        self._restore_layout()

    def _add_menus(self) -> None:
        files, edit, help_menu = QMenu("&File", self), QMenu("&Edit", self), QMenu("&Help", self)
        self.view_menu = ViewMenu(self.store, self)
        for menu in (files, edit, self.view_menu, help_menu):
            self.menuBar().addMenu(menu)
        self._export_action = add_action(
            files, "&Export figure…", self.export, "Ctrl+E", name="export"
        )
        files.addSeparator()
        add_action(files, "&Quit", self.close, "Ctrl+Q")
        self._undo = add_action(edit, "&Undo", self.store.undo, _Keys.Undo, name="undo")
        self._redo = add_action(edit, "&Redo", self.store.redo, _Keys.Redo, "Ctrl+Y", name="redo")
        edit.addSeparator()
        add_action(edit, "Copy &figure", self._copy_figure, "Ctrl+Shift+C", name="copy_figure")
        add_action(help_menu, "&Manual", partial(self.show_manual, "window"), "F1", name="manual")
        add_action(
            help_menu, "&Shortcuts", partial(self.show_manual, "shortcuts"), name="shortcuts"
        )
        self.store.changed.connect(self._enable_history)
        self._enable_history()

    def _enable_history(self) -> None:
        self._undo.setEnabled(self.store.can_undo)
        self._redo.setEnabled(self.store.can_redo)

    def _add_dock(self, title: str, panel: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setObjectName(f"{title.lower()}_dock")
        dock.setWidget(panel)
        self.addDockWidget(area, dock)
        self.view_menu.addAction(dock.toggleViewAction())
        return dock

    def export(self) -> ExportDialog:
        scene = self.store.scene

        def make_sheet(names: list[str]) -> Sheet:
            return sheet_of(scene.changed(plots=names))

        dialog = ExportDialog(self, PLOTS, scene.shown, make_sheet)
        dialog.exported.connect(self.notice.say)
        dialog.open()
        return dialog

    def _copy_figure(self) -> None:
        sheet = sheet_of(self.store.scene)
        page = parse_page(None, 300, theme_of(self).name, len(sheet.plots))

        def done(png: bytes) -> None:
            copy_picture(png)
            self.notice.say("Copied the figure.")

        self._copier.start(lambda _: sheet.encoded("png", page), done)

    def show_manual(self, page: str) -> Manual:
        manual = self.findChild(Manual) or Manual(self)
        manual.open_page(page)
        return manual

    def _restore_layout(self) -> None:
        for key, restore in (("geometry", self.restoreGeometry), ("layout", self.restoreState)):
            if isinstance(saved := settings().value(key), QByteArray):
                restore(saved)

    def reset_layout(self) -> None:
        self.restoreState(self._usual_layout)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.store.scene.probe is not None:
            self.store.edit(probe=None)
        else:
            self.store.edit(enlarged=None)

    def closeEvent(self, event: QCloseEvent) -> None:
        for worker in self.findChildren(Worker):
            worker.cancel()
        settings().setValue("geometry", self.saveGeometry())
        settings().setValue("layout", self.saveState())
        super().closeEvent(event)
