"""Starts Qt, or says what it lacks. Qt itself would abort the process."""

import gc
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from scoreviz.app.workspaces import WORKSPACES
from scoreviz.core.errors import InputError
from scoreviz.scenes.kind import any_scene_from, kind_named

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication, QMainWindow

_PACKAGES = (
    "On Debian or Ubuntu, run: sudo apt install libgl1 libegl1 libglib2.0-0 libxkbcommon0 "
    "libfontconfig1 libdbus-1-3 fonts-dejavu-core libxcb-cursor0 libxcb-icccm4 libxcb-image0 "
    "libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xkb1 libxkbcommon-x11-0"
)
_WITHOUT_WINDOW = "'scoreviz explain' and 'scoreviz export' need no window."
_BINDING = "PYQTGRAPH_QT_LIB"
_OURS = "started_by_scoreviz"
# Held, because the garbage collector could destroy a window in the middle of an event.
_windows: set["QMainWindow"] = set()


def launch(
    options: Mapping[str, object], *, wait: bool = False, opening: Path | None = None
) -> "QMainWindow":
    """Open a window on the scene that the options give, or with none, on ways to start.

    Run the event loop too, if asked to or if no host program will. `opening` is a file to treat as
    if it were dropped on the window.
    """
    scene = any_scene_from(options, WORKSPACES)
    with _without_collection():
        # Solved first, so that no window is made for a scene that is refused.
        kind_named(scene.kind, WORKSPACES).solve(scene)
        application = _application()
        from PySide6.QtCore import Qt

        from scoreviz.app.session import preload_when_idle, run_event_loop
        from scoreviz.gui.shell.window import MainWindow

        window = MainWindow(WORKSPACES, scene)
        if not (options or opening):
            window.presentation.centre.offer_starts()
        window.show()
        runs_loop = wait or application.property(_OURS)
        preload_when_idle(window, gc.freeze if runs_loop else lambda: None)
    if opening:
        window.open(opening)
    _windows.add(window)
    window.destroyed.connect(lambda: _windows.discard(window))
    if runs_loop:
        run_event_loop(window)
    else:
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return window


def announce(title: str, message: str, details: str) -> None:
    """Show a message where there is neither a window nor a console, until it is closed."""
    _application()
    from scoreviz.gui.dialogs.common import MessageWindow

    MessageWindow(title, message, details).exec()


@contextmanager
def _without_collection() -> Iterator[None]:
    """Pause the garbage collector, since start-up makes many objects and no garbage."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.unfreeze()  # into the oldest generation, or the next collection would visit them all
        if enabled:
            gc.enable()


def _refuse_other_qt() -> None:
    """Raise `InputError` if another Qt binding is loaded, since two in one process crash it."""
    for binding in ("PyQt6", "PyQt5", "PySide2"):
        if f"{binding}.QtCore" in sys.modules:
            raise InputError(
                f"The window needs PySide6, which cannot share a process with {binding}: "
                f"open it from a program that has not loaded {binding}."
            )


def _import_pyqtgraph() -> None:
    """Import pyqtgraph with PySide6, whichever binding it would have chosen by itself."""
    chosen = os.environ.get(_BINDING)
    os.environ[_BINDING] = "PySide6"
    try:
        import_module("pyqtgraph")
    finally:
        del os.environ[_BINDING]
        if chosen is not None:
            os.environ[_BINDING] = chosen


def _application() -> "QApplication":
    _refuse_other_qt()
    try:  # before pyqtgraph, which would report a missing library as a missing Qt
        from PySide6.QtCore import Qt, QtMsgType, qInstallMessageHandler
        from PySide6.QtGui import QFontDatabase
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise InputError(f"Qt could not be loaded ({error}). {_PACKAGES}") from None
    _import_pyqtgraph()
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise InputError(
            f"There is no display: run from a desktop, or with 'ssh -X'. {_WITHOUT_WINDOW}"
        )
    warnings: list[str] = []

    def explain_failure(kind: QtMsgType, _: object, message: str) -> None:
        warnings.append(message)
        if kind == QtMsgType.QtFatalMsg:
            if "connect to display" in warnings[0]:
                advice = f"Qt {warnings[0].strip()}. Check DISPLAY. {_WITHOUT_WINDOW}"
            else:
                advice = f"Qt cannot open a window ({warnings[0].splitlines()[0]}). {_PACKAGES}"
            print(f"scoreviz: {advice}", file=sys.stderr, flush=True)
            os._exit(2)  # Qt aborts as soon as this handler returns

    usual_handler = qInstallMessageHandler(explain_failure)
    application = QApplication(["scoreviz"])
    qInstallMessageHandler(usual_handler)
    if not QFontDatabase.families():
        raise InputError(f"No font is installed, so the window would show only boxes. {_PACKAGES}")
    application.setProperty(_OURS, True)
    application.setStyle("Fusion")  # the one style that follows a palette on every system
    # On macOS, Tab would otherwise stop only at text fields and lists.
    application.styleHints().setTabFocusBehavior(Qt.TabFocusBehavior.TabFocusAllControls)
    return application
