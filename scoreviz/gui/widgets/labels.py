"""Labels that follow the theme, and what reports on an entry or on slow work."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFocusEvent, QFontDatabase
from PySide6.QtWidgets import QApplication, QLabel, QProgressBar, QToolTip, QWidget

from scoreviz.core.errors import InputError
from scoreviz.gui.theme import body_font, current_theme, icon
from scoreviz.gui.widgets.basic import column, row, styled
from scoreviz.gui.widgets.buttons import Button
from scoreviz.gui.worker import Worker
from scoreviz.plotting.style import Type


class ThemedLabel(QLabel):
    """Selectable text in one of the theme's hues. It is plain text unless `rich` says otherwise."""

    def __init__(
        self,
        text: str = "",
        hue: str = "text",
        *,
        scale: float = 1,
        bold: bool = False,
        wrap: bool = True,
        rich: bool = False,
        **properties: Any,
    ) -> None:
        super().__init__(text, wordWrap=wrap, **properties)
        self.setProperty("hue", hue)
        self.setFont(body_font(scale, bold=bold))
        self.setTextFormat(Qt.TextFormat.RichText if rich else Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def show_text(self, text: str) -> None:
        """Show this text, or take up no room if there is none."""
        self.setText(text)
        self.setVisible(bool(text))

    def set_hue(self, hue: str) -> None:
        styled(self, hue=hue)

    def event(self, event: QEvent) -> bool:
        # A selectable label lays out its text as it paints, and then asks to be painted again.
        return event.type() == QEvent.Type.UpdateLater or super().event(event)


def small_print(text: str = "", **properties: Any) -> ThemedLabel:
    """Make a label for a remark, in small muted type."""
    return ThemedLabel(text, "muted", scale=Type.SMALL, **properties)


def heading(text: str, control: QWidget | None = None, definition: str = "") -> ThemedLabel:
    """Make a bold heading. Alt with the letter after its & focuses `control`.

    Both get the `definition` of what the control sets.
    """
    label = ThemedLabel(text, bold=True, wrap=False)
    if control:
        label.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        label.setBuddy(control)
        control.setStatusTip(definition)
        for each in (label, control) if definition else ():
            each.setToolTip(definition)
            each.setAccessibleDescription(definition)
    return label


class TermLabel(ThemedLabel):
    """A label that shows a definition when it is pointed at, or reached with Tab."""

    def __init__(self, text: str = "", definition: str = "", *, hue: str = "muted") -> None:
        super().__init__(text, hue, wrap=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.define(definition)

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


class Glyph(ThemedLabel):
    """A Lucide icon, or else a letter, that is `ems` wide and so grows with the type."""

    def __init__(self, ems: float, name: str = "") -> None:
        self._ems, self._name = ems, name
        super().__init__(hue="muted", wrap=False, alignment=Qt.AlignmentFlag.AlignCenter)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)

    def show_icon(self, name: str, hue: str, letter: str = "") -> None:
        """Show the icon of this name or, if the name is empty, the letter."""
        self._name = name
        self.set_hue(hue)
        self.setText("" if name else letter)
        self._draw()

    def _draw(self) -> None:
        self.setFixedWidth(side := round(self._ems * self.font().pixelSize()))
        if self._name:
            colour = getattr(current_theme(), self.property("hue"))
            self.setPixmap(icon(self._name, colour).pixmap(side))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.StyleChange):
            self._draw()
        super().changeEvent(event)


class ErrorLabel(ThemedLabel):
    """Says what is wrong with an entry, and is hidden while nothing is."""

    def __init__(self) -> None:
        super().__init__(hue="orange", accessibleName="Problem with this entry")
        self.hide()

    def show_text(self, text: str) -> None:
        super().show_text(text and f"⚠ {text}")


@contextmanager
def reporting(show: Callable[[str], object]) -> Iterator[None]:
    """Leave the block at any bad input, and pass the reason to `show`."""
    try:
        yield
    except InputError as error:
        show(str(error))


class ProgressBar(QProgressBar):
    """Shows how far the workers' job has got, or only that it goes on until that is known."""

    def __init__(self, accessible_name: str, *workers: Worker) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        for worker in workers:
            worker.busy_changed.connect(self._show_busy)
            worker.progressed.connect(self._show_fraction)

    def _show_busy(self) -> None:
        self.setRange(0, 0)

    def _show_fraction(self, fraction: float) -> None:
        self.setRange(0, 100)
        self.setValue(round(100 * fraction))


class CodeLine(QWidget):
    """Shows a line of Python, with a button that copies it."""

    def __init__(self) -> None:
        super().__init__()
        self._line = ""
        self.code = ThemedLabel(hue="blue", accessibleName="The fix, in Python")
        font = body_font(Type.SMALL)
        font.setFamily(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family())
        self.code.setFont(font)
        self.copy_button = Button("Copy the line", self._copy)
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
