"""The Edit menu: undo, redo and copying."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from scoreviz.gui.look.theme import current_theme
from scoreviz.gui.shell.tabs import Tabs
from scoreviz.gui.widgets.menus import add_action
from scoreviz.gui.worker import Worker
from scoreviz.plotting.export.page import parse_page

_Keys = QKeySequence.StandardKey


class EditMenu(QMenu):
    told = Signal(str)

    def __init__(self, tabs: Tabs, window: QWidget) -> None:
        super().__init__("&Edit", window)
        self._tabs, self._window = tabs, window
        self._copier = Worker(self, "matplotlib")
        self._undo = add_action(
            self, "&Undo", lambda: tabs.current.store.undo(), _Keys.Undo, name="undo"
        )
        self._redo = add_action(
            self, "&Redo", lambda: tabs.current.store.redo(), "Ctrl+Y", _Keys.Redo, name="redo"
        )
        self.addSeparator()
        add_action(self, "Copy &figure", self._copy_figure, "Ctrl+Shift+C", name="copy_figure")
        add_action(self, "Copy as &command", self._copy_command, "Ctrl+K", name="copy_command")
        tabs.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self._undo.setEnabled(self._tabs.current.store.can_undo)
        self._redo.setEnabled(self._tabs.current.store.can_redo)

    def _copy_figure(self) -> None:
        if (source := self._tabs.current.exportable()) is None:
            return
        figure_spec = source.figure_spec(list(source.shown))
        page = parse_page({"theme": current_theme().name}, len(figure_spec.plots))

        def done(png: bytes) -> None:
            from scoreviz.gui.dialogs.export import copy_picture  # not needed for the first frame

            copy_picture(png)
            self.told.emit("Copied the figure.")

        self._copier.start(lambda _: figure_spec.image_bytes("png", page), done)

    def _copy_command(self) -> None:
        if command := self._tabs.current.command():
            QApplication.clipboard().setText(command)
            self.told.emit(f"Copied: {command}")
