"""An unexpected error becomes a dialog with details to copy, and the scene carries on."""

import platform
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from scoreviz.core.errors import InputError
from scoreviz.gui.dialogs.common import show_warning
from scoreviz.gui.tabs import Tabs
from scoreviz.gui.widgets.basic import button, column, resize_within_screen, row
from scoreviz.gui.widgets.labels import ThemedLabel

_MESSAGE = (
    "Something went wrong inside scoreviz. Your scene is still here, and you can save it or carry "
    "on. The details below are what a bug report needs."
)


class ErrorDialog(QDialog):
    """Shows an unexpected error's details, with a button that copies them."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Unexpected error")
        self.details = QPlainTextEdit(readOnly=True)
        self.details.setAccessibleName("Details of the error")
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        buttons = row(
            button("&Copy the details", self._copy, "copy_details"),
            None,
            button("Close", self.close),
        )
        self.setLayout(column(ThemedLabel(_MESSAGE), self.details, buttons, margin=12, spacing=10))
        resize_within_screen(self, 720, 420)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.details.toPlainText())


@contextmanager
def reporting_errors(window: QWidget) -> Iterator[None]:
    """Show uncaught exceptions in a dialog over `window` while the context lasts."""

    def show(details: str) -> None:
        dialog = window.findChild(ErrorDialog) or ErrorDialog(window)
        if not dialog.isVisible():  # an error that repeats keeps its first report
            dialog.details.setPlainText(details)
            dialog.show()

    def report(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        # Later, because the error may have come in the middle of a paint.
        if isinstance(error, InputError):
            QTimer.singleShot(0, window, lambda: show_warning(window, str(error)))
            return
        tabs = window.findChild(Tabs)
        lines = [
            f"scoreviz {version('scoreviz')} on {platform.platform()}, Python {sys.version}",
            tabs.current.command() if tabs else "",
            "".join(traceback.format_exception(error)),
        ]
        QTimer.singleShot(0, window, lambda: show("\n\n".join(lines)))

    usual, sys.excepthook = sys.excepthook, report
    try:
        yield
    finally:
        sys.excepthook = usual
