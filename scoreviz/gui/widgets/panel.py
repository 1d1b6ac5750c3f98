"""The column of controls that every workspace puts in the dock."""

from collections.abc import Sequence
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from scoreviz.gui.look.theme import current_theme
from scoreviz.gui.widgets.basic import Part, column, holder, restyle, scrolling
from scoreviz.gui.widgets.buttons import Fold
from scoreviz.gui.widgets.labels import Term
from scoreviz.plotting.style import Space

_WIDTH = 272
_PART = "lesson_part"

WidgetT = TypeVar("WidgetT", bound=QWidget)


def as_part(part: str, widget: WidgetT) -> WidgetT:
    """Marks controls that a lesson hides until it introduces `part`. Nothing else may hide them."""
    widget.setProperty(_PART, part)
    return widget


def parts_in(controls: QWidget) -> list[tuple[str, QWidget]]:
    found = ((each.property(_PART), each) for each in controls.findChildren(QWidget))
    return [(part, each) for part, each in found if part]


class _Ground(QWidget):
    """It is opaque, so that a changed control does not repaint every widget behind it."""

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(current_theme().panel))


class ControlPanel(QWidget):
    def fill(
        self, sections: Sequence[Part], folds: Sequence[Fold] = (), gap: int = Space.LARGE
    ) -> None:
        """What is always in view, and below it what is rarely wanted."""
        folded = as_part("more", holder(column(*folds, spacing=0)))
        parts = column(*sections, folded, None, margin=Space.LARGE, spacing=gap)
        parts.setContentsMargins(Space.LARGE, Space.LARGE, Space.LARGE, 0)
        self.setLayout(column(scrolling(parts, _Ground())))

    def sizeHint(self) -> QSize:
        return QSize(_WIDTH, 500)

    def minimumSizeHint(self) -> QSize:
        return QSize(_WIDTH, 120)


def defined_heading(text: str, definition: str, control: QWidget) -> Term:
    """A control's heading. Both give the definition of what the control sets."""
    heading = Term(text, definition, hue="text", buddy=control)
    restyle(heading, bold=True)
    control.setToolTip(definition)
    control.setAccessibleDescription(definition)
    control.setStatusTip(definition)
    return heading
