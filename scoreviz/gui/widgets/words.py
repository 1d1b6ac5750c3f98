"""Labels that follow the theme."""

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QColor, QPalette, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QLabel,
    QSizePolicy,
    QWidget,
)

from scoreviz.gui.appearance import theme_of

_REPAINT_ASKED_WHILE_PAINTING = QEvent.Type.UpdateLater


class Words(QLabel):
    """Selectable text in one of the theme's hues. It is plain text unless `rich` says otherwise."""

    def __init__(self, text: str = "", hue: str = "text", *, rich: bool = False) -> None:
        super().__init__()
        self._hue = hue
        self.setTextFormat(Qt.TextFormat.RichText if rich else Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWordWrap(True)
        self.setText(text)

    def say(self, text: str) -> None:
        """Show this text, or take up no room if there is none."""
        self.setText(text)
        self.setVisible(bool(text))

    def set_hue(self, hue: str) -> None:
        if hue != self._hue:
            self._hue = hue
            self._recolour()

    def _recolour(self) -> None:
        colour = QColor(getattr(theme_of(self), self._hue))
        if self.palette().color(QPalette.ColorRole.WindowText) != colour:
            palette = QPalette()
            palette.setColor(QPalette.ColorRole.WindowText, colour)
            self.setPalette(palette)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._recolour()
        super().changeEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self._recolour()

    def event(self, event: QEvent) -> bool:
        # A selectable label lays out its text as it paints, and then asks to be painted again.
        return event.type() == _REPAINT_ASKED_WHILE_PAINTING or super().event(event)


class LiveWords(QWidget):
    """Wrapped rich text that changes during a drag, but rarely disturbs the layout."""

    def __init__(self, hue: str = "text") -> None:
        super().__init__()
        self.words = Words(hue=hue, rich=True)
        self.words.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._length = 0

    def say(self, text: str) -> None:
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


class Complaint(Words):
    """What is wrong with an entry, shown beside it."""

    def __init__(self) -> None:
        super().__init__(hue="orange")
        self.setAccessibleName("Problem with this entry")
        self.hide()

    def say(self, text: str) -> None:
        super().say(text and f"⚠ {text}")


class Notice(Words):
    """A line that confirms an action, and goes away by itself."""

    def __init__(self) -> None:
        super().__init__(hue="green")
        self.setWordWrap(False)
        self._timer = QTimer(self, singleShot=True, interval=10_000)
        self._timer.timeout.connect(self.clear)

    def say(self, text: str) -> None:
        self.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, 520))
        self._timer.start()
