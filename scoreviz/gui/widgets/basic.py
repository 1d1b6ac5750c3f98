"""Layout helpers, window sizing and thin wrappers of Qt's standard widgets."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEvent, QPoint, QSize, Qt, QTimer
from PySide6.QtGui import QFontMetrics, QKeyEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QWidget,
)

from scoreviz.gui.theme import body_font
from scoreviz.plotting.style import Space

WidgetT = TypeVar("WidgetT", bound=QWidget)

_LAYOUT_MS = 30
_FRAME = QSize(16, 40)  # room for a title bar and borders, whose size is unknown until they show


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


def is_menu_key(event: QEvent, *more: Qt.Key) -> bool:
    """Return whether this event offers a text field a shortcut that belongs to our menus."""
    if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
        return False
    control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
    return bool(control) and event.key() in (Qt.Key.Key_E, Qt.Key.Key_D, Qt.Key.Key_K, *more)


class TextField(QLineEdit):
    """A line edit that leaves the menus' shortcuts to the menus."""

    def event(self, event: QEvent) -> bool:
        return not is_menu_key(event) and super().event(event)


class ProgressBar(QProgressBar):
    """A progress bar that shows either a fraction or only that work goes on."""

    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)

    def show_busy(self) -> None:
        """Show that work goes on, before it is known how much is done."""
        self.setRange(0, 0)

    def show_fraction(self, fraction: float) -> None:
        self.setRange(0, 100)
        self.setValue(round(100 * fraction))


def combo_box(name: str, accessible_name: str) -> QComboBox:
    """Make a drop-down list whose longest item does not widen its panel."""
    box = named(QComboBox(), name, accessible_name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


def digits_wide(count: int) -> int:
    """Return the width in pixels of this many digits in the text font."""
    return QFontMetrics(body_font()).horizontalAdvance("0" * count)


def button(text: str, action: Callable[[], object], name: str = "", kind: str = "") -> QPushButton:
    """Make a push button. `kind` picks the style sheet's variant: '', 'primary' or 'quiet'."""
    made = QPushButton(text)
    made.setProperty("kind", kind)
    made.setObjectName(name)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: action())
    return made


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
    area = QScrollArea()
    area.setWidgetResizable(True)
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


SIDE_DIGITS = 44  # the width of a side panel


def resize_within_screen(window: QWidget, width: int, height: int) -> None:
    """Resize a window to no more than fits on its screen, and centre a dialog over its parent."""
    window.resize(QSize(width, height).boundedTo(window.screen().availableSize() - _FRAME))
    if parent := window.parentWidget():  # Qt's own centring can put the title bar off the screen
        move_onto_screen(window, parent.window().geometry().center() - window.rect().center())


def move_onto_screen(window: QWidget, corner: QPoint) -> None:
    """Move a window's top left corner as near to `corner` as keeps all of it on its screen."""
    screen = window.screen().availableGeometry()
    spare = screen.size() - _FRAME - window.size()
    window.move(
        max(screen.x(), min(corner.x(), screen.x() + spare.width())),
        max(screen.y(), min(corner.y(), screen.y() + spare.height())),
    )
