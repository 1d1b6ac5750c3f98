"""Shows typeset formulas. They are set off the GUI thread, once for each text and size."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from scoreviz.gui.appearance import theme_of
from scoreviz.gui.worker import Worker

_GAP = 4


class Typeset(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pictures: list[QImage] = []
        self._lines: tuple[str, ...] = ()
        self._worker = Worker(self, "matplotlib")
        self.setFixedHeight(0)

    def show_lines(self, lines: Sequence[str]) -> None:
        if tuple(lines) != self._lines:
            self._lines = tuple(lines)
            self._set()

    def event(self, event: QEvent) -> bool:
        kind = QEvent.Type
        if event.type() in (kind.PaletteChange, kind.FontChange, kind.DevicePixelRatioChange):
            self._set()
        return super().event(event)

    def _set(self) -> None:
        lines, ratio = self._lines, self.devicePixelRatioF()
        pixels, colour = 1.4 * self.fontInfo().pixelSize() * ratio, QColor(theme_of(self).text)
        self._worker.start(lambda _: [_inked(line, pixels, colour) for line in lines], self._show)

    def _show(self, pictures: list[QImage]) -> None:
        self.pictures, ratio = pictures, self.devicePixelRatioF()
        self.setFixedHeight(round(sum(picture.height() / ratio + _GAP for picture in pictures)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        widest = max((picture.width() for picture in self.pictures), default=1)
        scale, top = min(1 / self.devicePixelRatioF(), self.width() / widest), _GAP // 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for picture in self.pictures:
                height = picture.height() * scale
                painter.drawImage(QRectF(0, top, picture.width() * scale, height), picture)
                top += round(height) + _GAP


def _inked(latex: str, pixels: float, colour: QColor) -> QImage:
    from scoreviz.export.typeset import typeset  # matplotlib is slow to import

    ink = typeset(latex, pixels)
    height, width = ink.shape
    picture = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    picture.fill(colour)
    picture.setAlphaChannel(QImage(ink.data, width, height, width, QImage.Format.Format_Grayscale8))
    return picture
