"""Pictures every loss at five values of η, on screen in both themes and exported.

Run: .venv/bin/python scripts/contact_sheet.py FOLDER
"""

import io
import os
import sys
import tempfile
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PIL import Image, ImageQt
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

import scoreviz
from scoreviz.gui.look.theme import choose_theme
from scoreviz.model.losses.catalogue import LOSSES

ETAS = ("0", "0.2", "1/2", "0.75", "1")
folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)


def link_for(loss):
    return "exponential" if loss == "logistic" else "logistic"


def on_screen(loss, eta):
    window.workspace.store.edit(loss=loss, eta=eta, link=link_for(loss))
    for _ in range(3):
        application.processEvents()
    return ImageQt.fromqpixmap(window.grab())


def exported(loss, eta):
    stream = io.BytesIO()
    scoreviz.figure(loss=loss, eta=eta, link=link_for(loss), dpi=130).savefig(stream)
    return Image.open(stream)


def save_sheets(name, picture):
    """One sheet for every three losses: a loss to a column, and an η to a row."""
    for first in range(0, len(LOSSES), 3):
        columns = [[picture(loss, eta) for eta in ETAS] for loss in list(LOSSES)[first : first + 3]]
        width, height = columns[0][0].size
        sheet = Image.new("RGB", (3 * width, len(ETAS) * height), "grey")
        for across, column in enumerate(columns):
            for down, each in enumerate(column):
                sheet.paste(each, (across * width, down * height))
        sheet.save(folder / f"{name}-{first // 3 + 1}.png")


with tempfile.TemporaryDirectory() as no_saved_layout:
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, no_saved_layout)
    application = QApplication([])
    application.setStyle("Fusion")
    window = scoreviz.show()
    window.resize(1366, 740)
    for theme in ("light", "dark"):
        choose_theme(theme)
        save_sheets(theme, on_screen)
    save_sheets("exported", exported)
