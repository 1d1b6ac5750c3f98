"""How each outcome of a question looks, wherever it is shown."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from scoreviz.gui.look.icons import paint_icon
from scoreviz.gui.look.theme import current_theme
from scoreviz.lessons.record import Outcome
from scoreviz.plotting.style import Space, blend

LOOKS: dict[Outcome, tuple[str, str]] = {  # an icon and a hue
    "right at first try": ("circle-check", "green"),
    "right later": ("circle-check", "blue"),
    "answer shown": ("eye", "muted"),
    "not right yet": ("circle-x", "orange"),
    "not tried": ("circle", "muted"),
}
_TINT = 0.1


def paint_outcome(painter: QPainter, outcome: Outcome, spot: QRectF) -> None:
    glyph, hue = LOOKS[outcome]
    paint_icon(painter, glyph, getattr(current_theme(), hue), spot)


def paint_card(painter: QPainter, place: QRectF, hue: str, outline: str = "") -> None:
    """A rounded ground, tinted with one of the theme's hues unless that is empty."""
    theme = current_theme()
    ground = blend(theme.background, getattr(theme, hue), _TINT) if hue else theme.background
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(QColor(ground))
    if outline:
        painter.setPen(QColor(getattr(theme, outline)))
    else:
        painter.setPen(Qt.PenStyle.NoPen)
    painter.drawRoundedRect(place.adjusted(0.5, 0.5, -0.5, -0.5), Space.RADIUS, Space.RADIUS)
