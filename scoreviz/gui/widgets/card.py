"""A finding or a reply: a sentence with its headline."""

import html

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame

from scoreviz.gui.look.theme import current_theme, tinted
from scoreviz.gui.widgets.banner import SEVERITY_HUES
from scoreviz.gui.widgets.basic import row
from scoreviz.gui.widgets.words import LiveWords
from scoreviz.report.text import formula_html


class Card(QFrame):
    """A sentence with its headline. A warning is set off by a bar and a tint."""

    def __init__(self) -> None:
        super().__init__()
        self.words = LiveWords()
        self.line = row(self.words, spacing=10)
        self.line.setStretch(0, 1)
        self.setLayout(self.line)
        self._severity = ""

    def say(self, symbol: str, headline: str, detail: str, severity: str, tail: str = "") -> None:
        """`tail` is rich text, made of other leads."""
        if severity != self._severity:
            self._severity, inset = severity, 5 if severity == "warning" else 0
            self.line.setContentsMargins(12, inset, 6, inset)
            self.update()
        self.words.say(f"{self.lead(symbol, headline, severity)} {formula_html(detail)}{tail}")

    def lead(self, symbol: str, headline: str, severity: str) -> str:
        colour = getattr(current_theme(), SEVERITY_HUES[severity])
        return f"<b style='color:{colour}'>{symbol}&nbsp;{html.escape(headline, quote=False)}</b>"

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._severity == "warning":
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), tinted(current_theme().orange, 0.1))
                painter.fillRect(QRectF(0, 0, 4, self.height()), QColor(current_theme().orange))
