"""An unexpected error becomes a dialog with details to copy, and the scene carries on."""

import platform
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from types import TracebackType

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from scoreviz.core.errors import InputError
from scoreviz.gui.dialogs.common import MessageWindow, show_warning
from scoreviz.gui.tabs import Tabs

_MESSAGE = (
    "Something went wrong inside scoreviz. Your scene is still here, and you can save it or carry "
    "on. The details below are what a bug report needs."
)


@contextmanager
def reporting_errors(window: QWidget) -> Iterator[None]:
    """Show uncaught exceptions in a dialog over `window` while the context lasts."""

    def show(details: str) -> None:
        if not window.findChild(MessageWindow):  # an error that repeats keeps its first report
            dialog = MessageWindow("Unexpected error", _MESSAGE, details, window)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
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
