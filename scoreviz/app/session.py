"""What surrounds an open window: its event loop, its reports of errors, and idle imports."""

import gc
import platform
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from scoreviz.core.errors import InputError
from scoreviz.core.files import tidy_when_stopped
from scoreviz.core.progress import Progress
from scoreviz.gui.dialogs.common import MessageWindow, show_warning
from scoreviz.gui.shell.window import MainWindow
from scoreviz.gui.worker import Worker

_IDLE_MS = 700
_LIBRARIES = ("scipy.special", "scipy.optimize")  # some built-in losses need them
_APOLOGY = (
    "Something went wrong inside scoreviz. Your scene is still here, and you can save it or carry "
    "on. The details below are what a bug report needs."
)


def run_event_loop(window: MainWindow) -> None:
    """Run Qt until the window is closed, or Ctrl+C is pressed in the terminal."""
    # Python handles Ctrl+C only while it runs, so a timer lets it run now and then.
    wake = QTimer(window, interval=250)
    wake.timeout.connect(lambda: None)
    wake.start()
    usual = signal.signal(signal.SIGINT, lambda *_: QApplication.quit())
    # A full collection would stop the window for 0.1 s, to visit libraries that live to the end.
    gc.freeze()
    try:
        with tidy_when_stopped(), reporting_errors(window):
            QApplication.exec()
    finally:
        gc.unfreeze()
        wake.stop()
        signal.signal(signal.SIGINT, usual)


@contextmanager
def reporting_errors(window: MainWindow) -> Iterator[None]:
    """Show uncaught exceptions in a dialog over `window` while the context lasts."""

    def report(error: BaseException) -> None:
        from importlib.metadata import version  # it is too slow for start-up

        if isinstance(error, InputError):
            show_warning(window, str(error))
        elif not window.findChild(MessageWindow):  # an error that repeats keeps its first report
            lines = [
                f"scoreviz {version('scoreviz')} on {platform.platform()}, Python {sys.version}",
                window.workspace.command(),
                "".join(traceback.format_exception(error)),
            ]
            dialog = MessageWindow("Unexpected error", _APOLOGY, "\n\n".join(lines), window)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.show()

    def hook(_kind: object, error: BaseException, _traceback: object) -> None:
        QTimer.singleShot(0, window, lambda: report(error))  # it may have come during a paint

    usual, sys.excepthook = sys.excepthook, hook
    try:
        yield
    finally:
        sys.excepthook = usual


def preload_when_idle(window: MainWindow, then: Callable[[], object]) -> None:
    """Import SciPy and every workspace on another thread once the user pauses, and call `then`."""
    tabs = [f"scoreviz.workspaces.{entry.folder}.gui.workspace" for entry in window.tabs.entries]

    def import_all(progress: Progress) -> None:
        for name in (*_LIBRARIES, *tabs):
            progress.check()
            import_module(name)

    def start() -> None:
        window.tabs.changed.disconnect(idle.start)
        Worker(window, "warm_up").start(import_all, lambda _: then())

    idle = QTimer(window, singleShot=True, interval=_IDLE_MS)
    idle.timeout.connect(start)
    window.tabs.changed.connect(idle.start)
    idle.start()
