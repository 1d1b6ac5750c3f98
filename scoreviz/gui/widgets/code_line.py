"""A line of Python, with a button that copies it."""

import re

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QWidget

from scoreviz.gui.look.theme import body_font
from scoreviz.gui.widgets.basic import button, column, row
from scoreviz.gui.widgets.labels import ThemedLabel
from scoreviz.plotting.style import Type


class CodeLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._line = ""
        self.code = ThemedLabel(hue="blue")
        self.code.setAccessibleName("The fix, in Python")
        font = body_font(Type.SMALL)
        font.setFamily(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family())
        self.code.setFont(font)
        self.copy_button = button("Copy the line", self._copy)
        self.buttons = row(self.copy_button, None)
        self.setLayout(column(self.buttons, self.code))

    def say(self, code: str) -> None:
        self._line = code
        # A label wraps only at spaces, and Python allows a break after an opening bracket.
        self.code.setText(re.sub(r"(?=\S{37})(\S{0,35}\()", "\\1\n", code))
        self.copy_button.setText("Copy the line")
        self.setVisible(bool(code))

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._line)
        self.copy_button.setText("Copied ✓")
