"""Helpers that name, style and lay out any widget."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QScrollArea, QWidget

from scoreviz.gui.theme import body_font
from scoreviz.plotting.style import Space

WidgetT = TypeVar("WidgetT", bound=QWidget)

SIDE_DIGITS = 44  # the width of a side panel
_LAYOUT_MS = 30


def named(widget: WidgetT, name: str, accessible_name: str = "", tooltip: str = "") -> WidgetT:
    """Give a widget the name that scripts find it by, and what it says of itself to users."""
    widget.setObjectName(name)
    widget.setAccessibleName(accessible_name.replace("&", ""))
    widget.setToolTip(tooltip)
    return widget


def styled(widget: WidgetT, **variants: str) -> WidgetT:
    """Set the properties, such as `kind` and `hue`, by which the style sheet picks a look."""
    for key, value in variants.items():
        if widget.property(key) != value:
            widget.setProperty(key, value)
            if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
                widget.style().polish(widget)
                widget.update()
    return widget


def digits_wide(count: int) -> int:
    """Return the width in pixels of this many digits in the text font."""
    return QFontMetrics(body_font()).horizontalAdvance("0" * count)


Part = QWidget | QLayout | int | None  # a number is a gap, and None takes up the slack


def _box(
    direction: QBoxLayout.Direction,
    *parts: Part,
    margin: int | tuple[int, int, int, int] = 0,
    spacing: int = Space.SMALL,
    growing: Sequence[Part] = (),
) -> QBoxLayout:
    """Lay out parts in a line. Those in `growing` share the spare room.

    `margin` is the same all round, or else is the left, top, right and bottom margins.
    """
    layout = QBoxLayout(direction)
    layout.setContentsMargins(*(margin if isinstance(margin, tuple) else [margin] * 4))
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part in growing))
        else:
            layout.addWidget(part, int(part in growing))
    return layout


ACROSS, DOWN = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
row, column = partial(_box, ACROSS), partial(_box, DOWN)


def container(layout: QLayout) -> QWidget:
    """Wrap a layout in a widget."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scroll_area(layout: QLayout) -> QScrollArea:
    """Wrap a layout in an area that scrolls vertically."""
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(container(layout))
    return area


def scroll_to(widget: QWidget) -> None:
    """Bring a widget into view, once the layout has made room for it."""
    area = widget.parentWidget()
    while area is not None and not isinstance(area, QScrollArea):
        area = area.parentWidget()
    if area is not None:
        QTimer.singleShot(_LAYOUT_MS, widget, partial(area.ensureWidgetVisible, widget, 0, 0))
