"""Widgets that show LaTeX formulas, which are typeset on another thread when first seen."""

from collections.abc import Sequence
from functools import lru_cache
from math import ceil
from threading import Lock

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from scoreviz.gui.theme import body_font, current_theme
from scoreviz.gui.widgets.basic import digits_wide, row, set_font
from scoreviz.gui.widgets.labels import TermLabel
from scoreviz.gui.worker import Worker
from scoreviz.plotting.style import Type

SET_AT = 100  # pixels to the em; the outlines are scaled from there
_LARGER_THAN_TEXT = 1.15  # serif mathematics looks smaller than sans-serif text
_AFTER_PAINTING_MS = 20  # so that the frame reaches the screen before the thread competes
_GAP = 0.3  # ems between lines
_SMALLEST_BESIDE_NAME = 0.85  # a formula that would shrink more goes under its name
_ziamath_lock = Lock()  # ziamath reads its font through one shared stream


@lru_cache(maxsize=256)
def typeset(latex: str, *, inline: bool = False) -> bytes:
    """Return a formula as SVG outlines, with its baseline at a height of 0."""
    from ziamath.config import config  # slow to import
    from ziamath.zmath import Latex

    config.svg2 = False  # Qt does not draw SVG 2's symbols
    with _ziamath_lock:
        return str(Latex(latex, size=SET_AT, inline=inline).svg()).encode()


class FormulaView(QWidget):
    """Shows lines of LaTeX, shrunk if they would not fit. `across` puts them side by side."""

    measured = Signal()

    def __init__(self, hue: str = "text", *, across: bool = False) -> None:
        super().__init__()
        self.pictures: list[QSvgRenderer] = []
        self._hue, self._across = hue, across
        self._lines: tuple[str, ...] = ()
        self._typeset_lines: tuple[str, ...] = ()  # the lines that `pictures` show, or soon will
        self.setFont(body_font())
        self._worker = Worker(self, "typeset")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)

    def show_lines(self, lines: Sequence[str], hue: str | None = None) -> None:
        if (tuple(lines), hue or self._hue) != (self._lines, self._hue):
            self._lines, self._hue = tuple(lines), hue or self._hue
            self.setAccessibleDescription(" ".join(lines))
            if not lines:
                self._typeset_lines = ()
                self._worker.cancel()
                self._show([])
            self.updateGeometry()
            self.update()

    def _sizes(self) -> list[tuple[float, float]]:
        """Return each line's size in ems. Until it is typeset, a guess keeps the layout still."""
        if self.pictures:
            boxes = [picture.viewBoxF() for picture in self.pictures]
            return [(box.width() / SET_AT, box.height() / SET_AT) for box in boxes]
        return [(1, 2.1 if r"\dfrac" in line else 1.1) for line in self._lines]

    def sizeHint(self) -> QSize:
        sizes, em = self._sizes(), _LARGER_THAN_TEXT * self.font().pixelSize()
        widths, heights = [w + _GAP for w, _ in sizes], [h + _GAP for _, h in sizes]
        if not sizes:
            return QSize(0, 0)
        width, height = (sum(widths), max(heights)) if self._across else (max(widths), sum(heights))
        return QSize(ceil(width * em), ceil(height * em))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0 if self._across else self.sizeHint().height())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self.updateGeometry()

    def _start_typesetting(self) -> None:
        # One at a time, so that a dragged slider still shows formulas on its way.
        if self._typeset_lines != self._lines and not self._worker.busy:
            lines = self._typeset_lines = self._lines
            self._worker.start(lambda _: [typeset(line) for line in lines], self._show)

    def _show(self, drawings: list[bytes]) -> None:
        self.pictures = [QSvgRenderer(drawing) for drawing in drawings]
        self.updateGeometry()
        self.update()
        self.measured.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._typeset_lines != self._lines:
            QTimer.singleShot(_AFTER_PAINTING_MS, self, self._start_typesetting)
        if self.pictures:
            with QPainter(self) as painter:
                painter.drawPixmap(0, 0, self._render(QColor(getattr(current_theme(), self._hue))))

    def _render(self, colour: QColor) -> QPixmap:
        pixmap = QPixmap(self.size() * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        pixmap.fill(Qt.GlobalColor.transparent)
        natural = self.sizeHint()
        fit = min(1, self.width() / natural.width(), self.height() / natural.height())
        em = fit * _LARGER_THAN_TEXT * self.font().pixelSize()
        left, top = 0.0, (self.height() - fit * natural.height() + _GAP * em) / 2
        with QPainter(pixmap) as painter:
            for picture, (width, height) in zip(self.pictures, self._sizes(), strict=True):
                if self._across:
                    top = (self.height() - height * em) / 2
                picture.render(painter, QRectF(left, top, width * em, height * em))
                left += (width + _GAP) * em if self._across else 0
                top += (height + _GAP) * em
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(self.rect(), colour)
        return pixmap


class NamedFormula(QWidget):
    """A formula with its name beside it, or above it if both would not fit."""

    def __init__(self, name: str, definition: str) -> None:
        super().__init__()
        self._name, self.formula = TermLabel(name, definition), FormulaView()
        set_font(self._name, scale=Type.SMALL)
        self._layout = row(self._name, self.formula, spacing=0)
        self.setLayout(self._layout)
        self.formula.measured.connect(self._arrange)

    def show_lines(self, lines: Sequence[str], hue: str = "text") -> None:
        self.formula.show_lines(lines, hue)
        self.setVisible(bool(lines))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        indent = digits_wide(9)
        beside = _SMALLEST_BESIDE_NAME * self.formula.sizeHint().width() <= self.width() - indent
        self._name.setFixedWidth(indent)
        direction = QBoxLayout.Direction
        self._layout.setDirection(direction.LeftToRight if beside else direction.TopToBottom)
