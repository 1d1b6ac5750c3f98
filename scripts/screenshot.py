"""Makes the README's picture of each workspace. Run: .venv/bin/python scripts/screenshot.py"""

import os
import tempfile
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

import scoreviz
from scoreviz.gui.theme import choose_theme
from scoreviz.gui.worker import Worker

RESOURCES = Path(__file__).parents[1] / "resources"


def save(window, name):
    """Once the threads have typeset and fitted all that there is."""
    busy = True
    while busy:
        pause = QEventLoop()
        QTimer.singleShot(2000, pause.quit)
        pause.exec()
        busy = any(worker.busy for worker in window.findChildren(Worker))
    window.grab().save(str(RESOURCES / "manual" / f"{name}.png"))


with tempfile.TemporaryDirectory() as no_saved_layout:
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, no_saved_layout)
    application = QApplication([])
    application.setStyle("Fusion")
    choose_theme("light")
    window = scoreviz.show(eta="3/4", loss="exponential", link="logistic")
    window.resize(1366, 768)
    save(window, "window")
    for name in ("train", "classes"):
        window.tabs.show_next()
        save(window, name)
    window.open(RESOURCES / "samples" / "exponential_boosting.csv")
    save(window, "check")
