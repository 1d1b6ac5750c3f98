"""Widgets that show LaTeX formulas, which are typeset on another thread when first seen."""

from collections.abc import Sequence
from functools import lru_cache
from math import ceil

from PySide6.QtCore import QRectF, QSize, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from scoreviz.gui.theme import body_font, current_theme
from scoreviz.gui.widgets.basic import ACROSS, DOWN, digits_wide, row
from scoreviz.gui.widgets.labels import TermLabel
from scoreviz.gui.worker import Worker
from scoreviz.notation.outlines import SET_AT, typeset
from scoreviz.plotting.style import Type

_LARGER_THAN_TEXT = 1.15  # serif mathematics looks smaller than sans-serif text
_AFTER_PAINTING_MS = 20  # so that the frame reaches the screen before the thread competes
_GAP = 0.3  # ems between lines
_SMALLEST_BESIDE_NAME = 0.85  # a formula that would shrink more goes under its name


@lru_cache(maxsize=256)
def renderer_of(svg: bytes, colour: str = "black") -> QSvgRenderer:
    """Return a renderer that draws a typeset formula in this colour."""
    return QSvgRenderer(svg.replace(b'"black"', f'"{colour}"'.encode()))


class FormulaView(QWidget):
    """Shows lines of LaTeX, shrunk if they would not fit. `across` puts them side by side."""

    measured = Signal()

    def __init__(self, *, across: bool = False) -> None:
        super().__init__(font=body_font())
        self.pictures: list[bytes] = []  # the SVG of each line
        self._hue, self._across = "text", across
        self._lines: tuple[str, ...] = ()
        self._typeset_lines: tuple[str, ...] = ()  # the lines that `pictures` show, or soon will
        self._worker = Worker(self, "typeset")

    def show_lines(self, lines: Sequence[str], hue: str = "text") -> None:
        if (tuple(lines), hue) != (self._lines, self._hue):
            self._lines, self._hue = tuple(lines), hue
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
            boxes = [renderer_of(picture).viewBoxF() for picture in self.pictures]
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

    def _start_typesetting(self) -> None:
        # One at a time, so that a dragged slider still shows formulas on its way.
        if self._typeset_lines != self._lines and not self._worker.busy:
            lines = self._typeset_lines = self._lines
            self._worker.start(lambda _: [typeset(line) for line in lines], self._show)

    def _show(self, drawings: list[bytes]) -> None:
        self.pictures = drawings
        self.updateGeometry()
        self.update()
        self.measured.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._typeset_lines != self._lines:
            QTimer.singleShot(_AFTER_PAINTING_MS, self, self._start_typesetting)
        if not self.pictures:
            return
        colour = getattr(current_theme(), self._hue)
        natural = self.sizeHint()
        fit = min(1, self.width() / natural.width(), self.height() / natural.height())
        em = fit * _LARGER_THAN_TEXT * self.font().pixelSize()
        left, top = 0.0, (self.height() - fit * natural.height() + _GAP * em) / 2
        with QPainter(self) as painter:
            for picture, (width, height) in zip(self.pictures, self._sizes(), strict=True):
                if self._across:
                    top = (self.height() - height * em) / 2
                renderer_of(picture, colour).render(
                    painter, QRectF(left, top, width * em, height * em)
                )
                left += (width + _GAP) * em if self._across else 0
                top += (height + _GAP) * em


class NamedFormula(QWidget):
    """A formula with its name beside it, or above it if both would not fit."""

    def __init__(self, name: str, definition: str) -> None:
        super().__init__()
        self._name, self.formula = TermLabel(name, definition), FormulaView()
        self._name.setFont(body_font(Type.SMALL))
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
        self._layout.setDirection(ACROSS if beside else DOWN)
