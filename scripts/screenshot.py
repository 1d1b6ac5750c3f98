"""Remakes the pictures of the window, for the manual and the README.

Run: .venv/bin/python scripts/screenshot.py
"""

import os
import tempfile
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PIL import Image
from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QPlainTextEdit

import scoreviz
from scoreviz.gui.dialogs.export import ExportDialog
from scoreviz.gui.lessons.step_dialog import StepDialog
from scoreviz.gui.theme import choose_theme
from scoreviz.gui.worker import Worker
from scoreviz.lessons.shipped import course_titles
from scoreviz.model.scene import Scene
from scoreviz.workspaces.explore.gui.pair_table import PairTable

RESOURCES = Path(__file__).parents[1] / "resources"
SIZE = 1366, 768
COLOURS = 256
MISMATCH = {"eta": "3/4", "loss": "exponential", "link": "logistic"}
SCENES = {
    "mismatch": MISMATCH,
    "formulas": {"formula": "max(0, 1 - t)^3"},
    "views": {"compare_eta": ["1/5"], "slopes": True, "plots": ["risk", "landscape"]},
}


STEP = r"""The **conditional risk** is the average loss at one $\eta$:

$$C(\eta, t) = \eta\,e^{-t} + (1 - \eta)\,e^{t}$$

- It is *strictly convex*.
- Its minimizer is half the log-odds."""


def wait_until_idle(widget):
    """Wait until the threads have typeset and fitted all that there is."""
    busy = True
    while busy:
        pause = QEventLoop()
        QTimer.singleShot(1500, pause.quit)
        pause.exec()
        busy = any(worker.busy for worker in widget.findChildren(Worker))


def save(widget, name):
    wait_until_idle(widget)
    path = RESOURCES / "manual" / f"{name}.png"
    widget.grab().save(str(path))
    with Image.open(path) as picture:
        small = picture.convert("RGB").quantize(COLOURS, Image.Quantize.MEDIANCUT)
    small.save(path, optimize=True)


def save_dialog(window, action, kind, name, size):
    window.findChild(QAction, action).trigger()
    dialog = window.findChild(kind)
    dialog.resize(*size)
    save(dialog, name)
    dialog.close()


with tempfile.TemporaryDirectory() as no_saved_layout:
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, no_saved_layout)
    application = QApplication([])
    application.setStyle("Fusion")
    choose_theme("light")
    window = scoreviz.show()
    window.resize(*SIZE)
    save(window, "window")
    window.findChild(QAbstractButton, "close_starts").click()
    for name, options in SCENES.items():
        window.tabs.show_scene(Scene().changed(**options))
        save(window, name)
    window.tabs.show_scene(Scene().changed(**MISMATCH))
    save_dialog(window, "pair_table", PairTable, "table", (1200, 640))
    save_dialog(window, "export", ExportDialog, "export", (1200, 720))
    for name in ("train", "classes"):
        window.tabs.show_next()
        save(window, name)
    window.open(RESOURCES / "samples" / "exponential_boosting.csv")
    save(window, "check")
    window.lessons.begin(list(course_titles()), 4)
    wait_until_idle(window)
    window.findChild(QAbstractButton, "choice_0").click()
    save(window, "lesson")
    window.findChild(QAction, "add_step").trigger()
    dialog = window.findChild(StepDialog)
    dialog.findChild(QLineEdit, "step_title").setText("The conditional risk")
    dialog.findChild(QPlainTextEdit).setPlainText(STEP)
    dialog.findChild(QLineEdit, "step_file").setText("week3.toml")
    save(dialog, "step")
    dialog.accept()
    window.docks.lesson.close()
    window.tabs.show_scene(Scene().changed(**MISMATCH, plots=["risk", "link"]))
    window.presentation.toggle()
    wait_until_idle(window)
    window.resize(*SIZE)  # the offscreen platform's full screen is smaller
    save(window, "presenting")
