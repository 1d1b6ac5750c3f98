"""Lets many changes to the window's layout cost one arrangement of its plots."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QWidget


@contextmanager
def rearranging(window: QWidget) -> Iterator[None]:
    if not (window.isVisible() and window.updatesEnabled()):
        yield
        return
    window.setUpdatesEnabled(False)
    try:
        yield
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # the sizes settle
    finally:
        window.setUpdatesEnabled(True)
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # the plots follow
