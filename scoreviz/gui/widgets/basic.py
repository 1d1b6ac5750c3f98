"""Small widgets and layouts that several panels use."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QBoxLayout,
    QComboBox,
    QDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMessageBox,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from scoreviz.plots.design import Type


def is_menu_key(event: QEvent, *more: Qt.Key) -> bool:
    """Whether this asks a text field for a shortcut that our menus should get instead."""
    if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
        return False
    control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
    return bool(control) and event.key() in (Qt.Key.Key_E, Qt.Key.Key_D, Qt.Key.Key_K, *more)


class TextField(QLineEdit):
    def event(self, event: QEvent) -> bool:
        return not is_menu_key(event) and super().event(event)


class Fold(QWidget):
    """A heading that hides its contents until they are wanted."""

    def __init__(self, title: str, contents: QWidget) -> None:
        super().__init__()
        self.button = QToolButton()
        self.button.setText(title)
        self.button.setCheckable(True)
        self.button.setAutoRaise(True)
        self.button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.button.toggled.connect(self._unfold)
        self._contents = contents
        self.setLayout(column(self.button, contents))
        self._unfold(False)

    def _unfold(self, unfolded: bool) -> None:
        self._contents.setVisible(unfolded)
        self.button.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)


class ToolWindow(QDialog):
    """A window beside the main one. Qt lets the main window's shortcuts work in a tool window."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent, Qt.WindowType.Tool)
        self.setWindowTitle(title)


class ProgressBar(QProgressBar):
    def __init__(self, spoken: str) -> None:
        super().__init__()
        self.setAccessibleName(spoken)

    def await_news(self) -> None:
        """Show that work goes on, until it says how far it is."""
        self.setRange(0, 0)

    def show_fraction(self, fraction: float) -> None:
        self.setRange(0, 100)
        self.setValue(round(100 * fraction))


def combo(name: str, spoken: str) -> QComboBox:
    """A drop-down whose longest item does not widen its panel."""
    box = QComboBox()
    box.setObjectName(name)
    box.setAccessibleName(spoken.replace("&", ""))
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


def digits_wide(widget: QWidget, count: int) -> int:
    return widget.fontMetrics().horizontalAdvance("0" * count)


def heading(text: str, buddy: QWidget | None = None) -> QLabel:
    label = QLabel(text)
    restyle(label, bold=True)
    if buddy:
        label.setBuddy(buddy)
    return label


def restyle(widget: QWidget, *, scale: float = 1, bold: bool = False) -> None:
    font = widget.font()
    if scale != 1:
        font.setPixelSize(round(Type.BODY_PIXELS * scale))
    font.setBold(bold)
    widget.setFont(font)


def button(text: str, action: Callable[[], object], name: str = "") -> QPushButton:
    made = QPushButton(text)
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


def column(*parts: Part, margin: int = 0, spacing: int = 5) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def row(*parts: Part, margin: int = 0, spacing: int = 5) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def show_scroll_position(area: QAbstractScrollArea) -> None:
    """On a dark palette, Fusion draws the handle darker than its track."""
    area.verticalScrollBar().setStyleSheet(
        "QScrollBar { background: rgba(128, 128, 128, 30); width: 11px }"
        "QScrollBar::handle { background: rgba(128, 136, 146, 190); border-radius: 4px;"
        " margin: 1px; min-height: 24px }"
        "QScrollBar::add-line, QScrollBar::sub-line { height: 0 }"
        "QScrollBar::add-page, QScrollBar::sub-page { background: none }"
    )


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    show_scroll_position(area)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(holder(layout))
    return area


def complain(parent: QWidget, message: str) -> None:
    box = QMessageBox(QMessageBox.Icon.Warning, "scoreviz", message, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
