"""Line icons from the Lucide set, in any colour."""

from functools import cache
from importlib.resources import files
from zipimport import zipimporter

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

_SHARP_SIDE = 64  # pixels: enough for an icon at any usual scale


@cache
def _archive() -> zipimporter:
    """It lists an archive several times sooner than zipfile does."""
    return zipimporter(str(files("lucide") / "lucide.zip"))


@cache
def icon_svg(name: str, colour: str) -> bytes:
    return _archive().get_data(f"{name}.svg").replace(b"currentColor", colour.encode())


def paint_icon(painter: QPainter, name: str, colour: str, place: QRectF) -> None:
    QSvgRenderer(icon_svg(name, colour)).render(painter, place)


def icon(name: str, colour: str) -> QIcon:
    pixmap = QPixmap(_SHARP_SIDE, _SHARP_SIDE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        paint_icon(painter, name, colour, QRectF(pixmap.rect()))
    return QIcon(pixmap)
