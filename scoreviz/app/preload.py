"""Imports slow libraries while the user is idle, so that their first use holds nothing up."""

from collections.abc import Callable
from importlib import import_module

from PySide6.QtCore import QTimer

from scoreviz.core.progress import Progress
from scoreviz.gui.shell.window import MainWindow
from scoreviz.gui.worker import Worker

_IDLE_MS = 700
_LIBRARIES = ("scipy.special", "scipy.optimize")  # some built-in losses need them


def preload_when_idle(window: MainWindow, then: Callable[[], object]) -> None:
    """Import SciPy and every workspace on another thread once the user pauses, and call `then`."""
    names = [
        *_LIBRARIES,
        *(f"{entry.package}.scene_kind" for entry in window.tabs.entries.with_scene_files()),
    ]

    def import_all(progress: Progress) -> None:
        for name in names:
            progress.check()
            import_module(name)

    def start() -> None:
        window.tabs.changed.disconnect(idle.start)
        Worker(window, "warm_up").start(import_all, lambda _: then())

    idle = QTimer(window, singleShot=True, interval=_IDLE_MS)
    idle.timeout.connect(start)
    window.tabs.changed.connect(idle.start)
    idle.start()
