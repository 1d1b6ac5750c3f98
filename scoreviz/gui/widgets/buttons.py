"""Buttons with an icon that follows the theme, the fold, and helpers for menu actions."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QToolButton, QWidget

from scoreviz.gui.theme import current_theme, icon, paint_icon
from scoreviz.gui.widgets.basic import column, scroll_to
from scoreviz.plotting.style import Space

_ICON_SIDE = 16
_FOLD_HEIGHT = 38


class IconButton(QPushButton):
    """A button with a Lucide icon. `kind` is '', 'primary' or 'quiet', as for `button`."""

    def __init__(
        self,
        icon_name: str,
        text: str,
        action: Callable[[], object],
        name: str = "",
        kind: str = "",
    ) -> None:
        super().__init__()
        self._kind = kind
        self.setObjectName(name)
        self.setProperty("kind", kind)
        self.setAutoDefault(False)
        self.setIconSize(QSize(_ICON_SIDE, _ICON_SIDE))
        self.clicked.connect(lambda: action())
        self.show_as(icon_name, text)

    def show_as(self, icon_name: str, text: str) -> None:
        self._icon_name = icon_name
        self.setText(text and f" {text}")  # Qt leaves no gap after an icon
        self._recolour()

    def with_tooltip(self, purpose: str) -> "IconButton":
        """Set the tooltip and the accessible name, and return the button."""
        self.setToolTip(purpose)
        self.setAccessibleName(purpose)
        return self

    def _recolour(self) -> None:
        theme = current_theme()
        colours = {"primary": theme.background, "quiet": theme.blue} if self.text() else {}
        self.setIcon(icon(self._icon_name, colours.get(self._kind, theme.muted)))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and hasattr(self, "_icon_name"):
            self._recolour()
        super().changeEvent(event)


class _FoldHeading(QToolButton):
    def paintEvent(self, event: QPaintEvent) -> None:
        theme, place = current_theme(), QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(QRectF(0, 0, place.width(), 1), QColor(theme.rule))
            painter.setPen(
                QColor(theme.blue if self.hasFocus() or self.underMouse() else theme.text)
            )
            flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextHideMnemonic
            painter.drawText(place, flags, self.text())
            top = (place.height() - _ICON_SIDE) / 2
            spot = QRectF(place.right() - _ICON_SIDE, top, _ICON_SIDE, _ICON_SIDE)
            icon_name = "chevron-down" if self.isChecked() else "chevron-right"
            paint_icon(painter, icon_name, theme.muted, spot)


class Fold(QWidget):
    """A heading that hides its contents until they are wanted."""

    def __init__(self, title: str, name: str, contents: QWidget) -> None:
        super().__init__()
        self.button = _FoldHeading()
        self.button.setText(title)
        self.button.setObjectName(name)
        self.button.setCheckable(True)
        self.button.setFixedHeight(_FOLD_HEIGHT)
        self.button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.button.toggled.connect(contents.setVisible)
        self.button.clicked.connect(self._bring_into_view)
        self.setLayout(column(self.button, contents, spacing=0))
        contents.setContentsMargins(0, 0, 0, Space.LARGE)
        contents.hide()

    def unfold(self) -> None:
        self.button.setChecked(True)

    def _bring_into_view(self, unfolded: bool) -> None:
        if unfolded:
            scroll_to(self)


Shortcut = str | QKeySequence.StandardKey


def make_action(
    owner: QObject, text: str, run: Callable[[], object], *shortcuts: Shortcut, name: str = ""
) -> QAction:
    """Make an action that calls `run`, with any number of shortcuts."""
    action = QAction(text, owner)
    action.setObjectName(name)
    keys = [
        sequence
        for shortcut in shortcuts
        for sequence in (
            [QKeySequence(shortcut)]
            if isinstance(shortcut, str)
            else QKeySequence.keyBindings(shortcut)
        )
    ]
    # A key listed twice would be ambiguous, and fire nothing.
    action.setShortcuts(list({key.toString(): key for key in keys}.values()))
    action.triggered.connect(lambda: run())
    return action


def add_action(
    menu: QMenu, text: str, run: Callable[[], object], *shortcuts: Shortcut, name: str = ""
) -> QAction:
    menu.addAction(action := make_action(menu, text, run, *shortcuts, name=name))
    return action


def add_menu(parent: QMenu, title: str) -> QMenu:
    menu = QMenu(title, parent)
    parent.addMenu(menu)
    return menu


def shortcut_text(action: QAction) -> str:
    """Return an action's shortcut as this system writes it, such as Ctrl+P or ⌘P."""
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
