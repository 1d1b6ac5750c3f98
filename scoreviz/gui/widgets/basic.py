"""Layout helpers, window sizing and thin wrappers of Qt's standard widgets."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QFontMetrics, QKeyEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from scoreviz.gui.theme import body_font
from scoreviz.plotting.style import Space

_LAYOUT_MS = 30
_FRAME = QSize(16, 40)  # room for a title bar and borders, whose size is unknown until they show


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
    box = QComboBox()
    box.setObjectName(name)
    box.setAccessibleName(accessible_name.replace("&", ""))
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


def digits_wide(count: int) -> int:
    """Return the width in pixels of this many digits in the text font."""
    return QFontMetrics(body_font()).horizontalAdvance("0" * count)


def set_font(widget: QWidget, *, scale: float = 1, bold: bool = False) -> None:
    widget.setFont(body_font(scale, bold=bold))


def button(text: str, action: Callable[[], object], name: str = "", kind: str = "") -> QPushButton:
    """Make a push button. `kind` picks the style sheet's variant: '', 'primary' or 'quiet'."""
    made = QPushButton(text)
    made.setProperty("kind", kind)
    made.setObjectName(name)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: action())
    return made


Part = QWidget | QLayout | int | None  # a number is a gap, and None takes up the slack


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def column(*parts: Part, margin: int = 0, spacing: int = Space.SMALL) -> QBoxLayout:
    """Lay out parts from top to bottom. A number is a gap, and None a stretch."""
    return _filled(QVBoxLayout(), parts, margin, spacing)


def row(*parts: Part, margin: int = 0, spacing: int = Space.SMALL) -> QBoxLayout:
    """Lay out parts from left to right. A number is a gap, and None a stretch."""
    return _filled(QHBoxLayout(), parts, margin, spacing)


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


def use_plot_background(widget: QWidget) -> None:
    """Paint a widget in the plots' background, and not the docks'."""
    widget.setProperty("kind", "stage")
    widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)


SIDE_DIGITS = 44  # the width of a side panel


def resize_within_screen(window: QWidget, width: int, height: int) -> None:
    """Resize a window, but to no more than fits on its screen with a title bar."""
    window.resize(QSize(width, height).boundedTo(window.screen().availableSize() - _FRAME))


def move_onto_screen(window: QWidget) -> None:
    """Shrink and move a window as far as is needed to bring all of it onto its screen."""
    resize_within_screen(window, window.width(), window.height())
    screen = window.screen().availableGeometry()
    spare = screen.size() - _FRAME - window.size()
    window.move(
        max(screen.x(), min(window.x(), screen.x() + spare.width())),
        max(screen.y(), min(window.y(), screen.y() + spare.height())),
    )
