"""Pictures every loss at five values of η: light, dark, on a projector and in a paper.

Run: .venv/bin/python scripts/contact_sheet.py FOLDER [light dark projector paper]
"""

import io
import os
import sys
import tempfile
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import scoreviz
from scoreviz.gui.theme import choose_theme
from scoreviz.model.losses.catalogue import LOSSES

ETAS = ("0", "0.02", "1/2", "3/4", "1")
FOCAL = [f"focal:gamma={gamma}" for gamma in (0, 1, 2, 5)]
SCENES = [
    *({"loss": x, "link": "exponential" if x == "logistic" else "logistic"} for x in LOSSES),
    {"loss": FOCAL[0], "link": "logistic", "compare": FOCAL[1:]},
    {"compare": ["exponential", "hinge", "squared", "savage", "exp(-t/2)"]},
    {"slopes": True, "link": "probit", "plots": ["risk", "landscape"]},
    {"compare_eta": ["1/5", "0.6"], "compare_link": "probit", "loss": "exponential"},
    {"log": ["risk", "loss"], "plots": ["risk", "loss", "bayes_risk", "psi"]},
]
COLUMNS, TYPESETTING_MS = 3, 150


def on_screen(options, size):
    """The whole window, so that the plots have the room that they really get."""
    window.workspace.store.replace(first_scene.changed(**options))
    window.resize(*size)
    while window.workspace.store.solved != window.workspace.store.scene:
        application.processEvents()
    loop = QEventLoop()
    QTimer.singleShot(TYPESETTING_MS, loop.quit)
    loop.exec()
    return ImageQt.fromqpixmap(window.grab())


def in_paper(options):
    stream = io.BytesIO()
    scoreviz.figure(**options, style="paper", dpi=150).savefig(stream)
    return Image.open(stream).convert("L")


def save_sheets(name, picture):
    """A scene to a column, and an η to a row."""
    for first in range(0, len(SCENES), COLUMNS):
        scenes = SCENES[first : first + COLUMNS]
        columns = [[picture(scene | {"eta": eta}) for eta in ETAS] for scene in scenes]
        width, height = (side + 4 for side in columns[0][0].size)
        sheet = Image.new("RGB", (COLUMNS * width, len(ETAS) * height), "grey")
        for across, column in enumerate(columns):
            for down, each in enumerate(column):
                sheet.paste(each, (across * width, down * height))
        sheet.save(folder / f"{name}-{first // COLUMNS + 1}.png", compress_level=1)


folder, wanted = Path(sys.argv[1]), sys.argv[2:] or ["light", "dark", "projector", "paper"]
folder.mkdir(parents=True, exist_ok=True)
with tempfile.TemporaryDirectory() as no_saved_layout:
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, no_saved_layout)
    application = QApplication([])
    application.setStyle("Fusion")
    window = scoreviz.show()
    first_scene = window.workspace.store.scene
    for theme in ("dark", "light"):
        choose_theme(theme)
        if theme in wanted:
            save_sheets(theme, lambda options: on_screen(options, (1366, 768)))
    if "projector" in wanted:
        window.activateWindow()
        QTest.qWaitForWindowActive(window)
        QTest.keyClick(window, Qt.Key.Key_F5)
        QTest.qWait(50)
        save_sheets("projector", lambda options: on_screen(options, (1280, 720)))
    if "paper" in wanted:
        save_sheets("paper", in_paper)
