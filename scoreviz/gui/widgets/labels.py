"""Labels that follow the theme."""

import re

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFontDatabase,
    QFontMetrics,
    QPalette,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QLabel,
    QSizePolicy,
    QToolTip,
    QWidget,
)

from scoreviz.gui.theme import body_font, current_theme
from scoreviz.gui.widgets.basic import button, column, row
from scoreviz.plotting.style import Type

_SMALLEST_PIXELS = 11


class ThemedLabel(QLabel):
    """Selectable text in one of the theme's hues. It is plain text unless `rich` says otherwise."""

    def __init__(self, text: str = "", hue: str = "text", *, rich: bool = False) -> None:
        super().__init__()
        self._hue = hue
        self.setForegroundRole(QPalette.ColorRole.WindowText)
        self.setFont(body_font())
        self.setTextFormat(Qt.TextFormat.RichText if rich else Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWordWrap(True)
        self.setText(text)

    def show_text(self, text: str) -> None:
        """Show this text, or take up no room if there is none."""
        self.setText(text)
        self.setVisible(bool(text))

    def show_on_one_line(self, text: str, scale: float, *, bold: bool = False) -> None:
        """Show this text at `scale` times the body's size, or smaller if it would not fit."""
        font, width = body_font(scale, bold=bold), self.width()
        if (needed := QFontMetrics(font).horizontalAdvance(text)) > width > 0:
            font.setPixelSize(max(int(font.pixelSize() * width / needed), _SMALLEST_PIXELS))
            text = QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, width)
        self.setFont(font)
        self.setText(text)

    def show_what_fits(self, text: str) -> None:
        """Show as many whole sentences as there is room for, or else as many words."""
        metrics, room = self.fontMetrics(), self.rect()
        while " " in text and (
            metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, text).height() > room.height()
        ):
            sentences = text.rpartition(". ")[0]
            text = f"{sentences}." if sentences else f"{text.rpartition(' ')[0]}…"
        self.setText(text)

    def set_hue(self, hue: str) -> None:
        if hue != self._hue:
            self._hue = hue
            self._recolour()

    def _recolour(self) -> None:
        colour = QColor(getattr(current_theme(), self._hue))
        if self.palette().color(QPalette.ColorRole.WindowText) != colour:
            palette = QPalette()
            palette.setColor(QPalette.ColorRole.WindowText, colour)
            self.setPalette(palette)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self._recolour()
        super().changeEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self._recolour()

    def event(self, event: QEvent) -> bool:
        # A selectable label lays out its text as it paints, and then asks to be painted again.
        return event.type() == QEvent.Type.UpdateLater or super().event(event)


def heading(text: str, buddy: QWidget | None = None) -> ThemedLabel:
    label = TermLabel(text, hue="text", buddy=buddy)
    label.setFont(body_font(bold=True))
    return label


class TermLabel(ThemedLabel):
    """A label that shows a definition when it is pointed at, or reached with Tab."""

    def __init__(
        self,
        text: str = "",
        definition: str = "",
        *,
        hue: str = "muted",
        buddy: QWidget | None = None,
    ) -> None:
        super().__init__(text, hue)
        self.setWordWrap(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.define(definition)
        if buddy:  # Tab goes to the control, which has the same definition
            self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
            self.setBuddy(buddy)

    def define(self, definition: str) -> None:
        if definition != self.toolTip():
            self.setToolTip(definition)
            self.setAccessibleDescription(definition)
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus if definition else Qt.FocusPolicy.NoFocus)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), self.toolTip(), self)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        QToolTip.hideText()
        super().focusOutEvent(event)


class LiveLabel(QWidget):
    """Wrapped rich text that can change during a drag without moving the layout at each step."""

    def __init__(self, hue: str = "text") -> None:
        super().__init__()
        self.words = ThemedLabel(hue=hue, rich=True)
        self.words.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._length = 0

    def show_text(self, text: str) -> None:
        self.words.setText(text)
        if len(text) != self._length:  # digits are all as wide, so equal lengths wrap alike
            self._length = len(text)
            self._fit()

    def _fit(self) -> None:
        height = max(self.words.heightForWidth(self.width()), 0)
        self.setFixedHeight(height)
        self.words.resize(self.width(), height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit()


class ErrorLabel(ThemedLabel):
    """Says what is wrong with an entry, and is hidden while nothing is."""

    def __init__(self) -> None:
        super().__init__(hue="orange")
        self.setAccessibleName("Problem with this entry")
        self.hide()

    def show_text(self, text: str) -> None:
        super().show_text(text and f"⚠ {text}")


class CodeLine(QWidget):
    """Shows a line of Python, with a button that copies it."""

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

    def show_text(self, code: str) -> None:
        self._line = code
        # A label wraps only at spaces, and Python allows a break after an opening bracket.
        self.code.setText(re.sub(r"(?=\S{37})(\S{0,35}\()", "\\1\n", code))
        self.copy_button.setText("Copy the line")
        self.setVisible(bool(code))

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._line)
        self.copy_button.setText("Copied ✓")
