"""Makes the README's screenshot. Run: .venv/bin/python scripts/screenshot.py"""

import os
import tempfile
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

import scoreviz
from scoreviz.gui.look.theme import choose_theme

with tempfile.TemporaryDirectory() as no_saved_layout:
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, no_saved_layout)
    application = QApplication([])
    application.setStyle("Fusion")
    choose_theme("light")
    window = scoreviz.show(eta="3/4", loss="exponential", link="logistic")
    window.resize(1366, 768)
    # Formulas are typeset on a thread.
    pause = QEventLoop()
    QTimer.singleShot(3000, pause.quit)
    pause.exec()
    window.grab().save(str(Path(__file__).parents[1] / "resources" / "manual" / "window.png"))
